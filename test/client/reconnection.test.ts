import { EventEmitter } from 'node:events';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { GREETING, readGreeting } from '../../src/client/box/greeting';
import { Liveness } from '../../src/client/box/liveness';
import { advance, backoffOf, FIRST } from '../../src/client/box/reconnection';
import { PROTOCOL_VERSION } from '../../src/protocol/version';

const failed = (state) => ({ type: 'failed', status: { state, reason: 'why' } });
const anyState = fc
  .array(
    fc.constantFrom(
      ...['opened', 'due', 'woke'].map((type) => ({ type })),
      ...['person', 'prompt'].map((by) => ({ type: 'asked', by })),
      ...['unreachable', 'locked'].map(failed),
      { ...failed('locked'), type: 'held' },
    ),
  )
  .map((events) => events.reduce(advance, FIRST));

function backoffs(state, count) {
  let now = FIRST;
  return Array.from({ length: count }, () => {
    now = advance(advance(now, { type: 'due' }), failed(state));
    return backoffOf(now);
  });
}

test('the backoff doubles up to a cap, which is far longer for a box that wants a person', () => {
  expect(backoffs('unreachable', 7)).toEqual([250, 500, 1000, 2000, 4000, 5000, 5000]);
  expect(backoffs('unreachable', 2000).at(-1)).toBe(5000);
  expect(backoffs('locked', 8).map((ms) => ms / 1000)).toEqual([5, 10, 20, 40, 80, 160, 300, 300]);
});

test('it never gives up, tries at once on waking, and asks only when the person has', () => {
  fc.assert(
    fc.property(anyState, (state) => {
      const waiting = advance(state, failed('unreachable'));
      expect(backoffOf(waiting)).toBeGreaterThan(0);
      for (const type of ['due', 'woke'])
        expect(advance(waiting, { type })).toMatchObject({ phase: 'connecting', by: 'timer' });
      const prompting = advance(state, { type: 'asked', by: 'prompt' });
      for (const type of ['due', 'woke']) expect(advance(prompting, { type })).toBe(prompting);
    }),
  );
});

test('the greeting is found after any noise, however it is cut, and nothing after it is lost', async () => {
  const bytes = fc.uint8Array({ minLength: 1, maxLength: 80 });
  await fc.assert(
    fc.asyncProperty(bytes, bytes, fc.integer({ min: 1, max: 40 }), async (noise, rest, step) => {
      const stream = new PassThrough();
      const all = Buffer.concat([noise, Buffer.from(GREETING), rest]);
      const greeted = readGreeting(stream);
      for (let at = 0; at < all.length; at += step) stream.write(all.subarray(at, at + step));
      expect(await greeted).toBe(PROTOCOL_VERSION);
      expect(Buffer.concat(await stream.end().toArray())).toEqual(Buffer.from(rest));
    }),
  );
});

function watched() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const peer = { bytesRead: 0, answersIn: 150 };
  const ping = (done) => {
    if (!peer.answersIn) return;
    peer.bytesRead += 17;
    done(null, peer.answersIn);
  };
  const dead = vi.fn();
  const liveness = new Liveness(Object.assign(new EventEmitter(), { ping }), peer, dead);
  return { peer, dead, liveness };
}

test.each([1, 1000, 1999])('a link that dies %i ms after a ping is noticed within 10 s', (ms) => {
  const { peer, dead } = watched();
  vi.advanceTimersByTime(60_000 + ms);
  peer.answersIn = 0;
  vi.advanceTimersByTime(4000);
  expect(dead).not.toHaveBeenCalled();
  vi.advanceTimersByTime(5000);
  expect(dead).toHaveBeenCalled();
});

test('one slow ping hardly moves the round trip, and a link in doubt has 2 s to answer', () => {
  const { peer, dead, liveness } = watched();
  vi.advanceTimersByTime(10_000);
  peer.answersIn = 550;
  vi.advanceTimersByTime(2000);
  expect(liveness.roundTripMs).toBe(250);

  liveness.doubt();
  vi.advanceTimersByTime(10_000);
  expect(dead).not.toHaveBeenCalled();
  peer.answersIn = 0;
  liveness.doubt();
  vi.advanceTimersByTime(2000);
  expect(dead).toHaveBeenCalled();
});
