import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { InputLink } from '../../src/client/input-link';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** An input link whose sockets the test opens, answers and breaks. */
function rig() {
  const sockets = [];
  const notices = [];
  const dial = async (events, signal) => {
    const socket = {
      at: Date.now(),
      signal,
      events,
      keys: [],
      bufferedAmount: 0,
      send: (data) => socket.keys.push(String(data)),
      open: () => events.opened(socket),
      say: (frame) => events.message(Buffer.from(JSON.stringify(frame)), false),
      connect(instance = 'mine') {
        socket.open();
        socket.say({ type: 'identity', instance });
      },
    };
    sockets.push(socket);
  };
  const link = new InputLink(
    undefined,
    { id: 'a', instance: 'mine' },
    { notice: ({ kind }) => notices.push(kind) },
    dial,
  );
  return { link, sockets, notices };
}

function inOutage() {
  const parts = rig();
  parts.sockets[0].connect();
  parts.sockets[0].events.broke();
  return parts;
}

test('keys typed while the first socket opens arrive, in order', () => {
  const { link, sockets, notices } = rig();
  link.write('a');
  link.write('b');
  sockets[0].connect();
  expect([sockets[0].keys, notices]).toEqual([['a', 'b'], []]);
});

test('a close sends the keys before it, and waits for no dead socket', async () => {
  const [slow, dead] = [rig(), rig()];
  const closed = [slow, dead].map(({ link }) => link.write('a') && link.close());
  slow.sockets[0].connect();
  await vi.advanceTimersByTimeAsync(2000);
  await Promise.all(closed);
  expect(slow.sockets[0].keys).toEqual(['a']);
  expect([dead.link.state.phase, vi.getTimerCount()]).toEqual(['closed', 0]);
});

test('it tries five times, from 250 ms doubling to 4 s, and says so twice in all', () => {
  const { link, sockets, notices } = inOutage();
  for (let i = 1; i <= 5; i++) {
    link.write('x');
    vi.advanceTimersToNextTimer();
    sockets[i].events.broke();
  }
  expect(sockets.slice(1).map(({ at }, i) => at - sockets[i].at)).toEqual([
    250, 500, 1000, 2000, 4000,
  ]);
  expect([notices, vi.getTimerCount()]).toEqual([['lost', 'failed'], 0]);
});

test('an open that stalls is given up after 15 s, and tried again', () => {
  const { sockets } = inOutage();
  vi.advanceTimersByTime(250 + 14_999);
  expect(sockets[1].signal.aborted).toBe(false);
  vi.advanceTimersByTime(1 + 500);
  expect([sockets[1].signal.aborted, sockets.length]).toEqual([true, 3]);
});

test.each([
  ['is missing', (socket) => socket.say({ type: 'identity', instance: null })],
  ['has changed', (socket) => socket.say({ type: 'identity', instance: 'other' })],
  ['cannot be read', (socket) => socket.events.message(Buffer.from('{'), false)],
  ['fails', (socket) => socket.events.broke()],
  ['stalls', () => vi.advanceTimersByTime(15_000)],
])('a socket whose identity %s is closed and refused, with no retry', (_name, fault) => {
  const { link, sockets, notices } = inOutage();
  vi.advanceTimersByTime(250);
  sockets[1].open();
  fault(sockets[1]);
  expect(link.write('x')).toBe(false);
  expect([notices, sockets[1].signal.aborted, vi.getTimerCount()]).toEqual([
    ['lost', 'refused'],
    true,
    0,
  ]);
});

test('no order of faults types into another instance, replays a key, or outlives a close', async () => {
  const step = fc.record({
    act: fc.constantFrom(
      'key',
      'key',
      'open',
      'mine',
      'connect',
      'connect',
      'other',
      'break',
      'break',
      'tick',
      'tick',
      'busy',
    ),
    // Sockets that were given up on go on reporting.
    age: fc.constantFrom(0, 0, 0, 0, 1, 2),
  });
  let typedAfterRecovery = 0;
  const property = fc.asyncProperty(
    fc.array(step, { maxLength: 60, size: 'max' }),
    async (steps) => {
      const { link, sockets, notices } = rig();
      const dropped = [];
      for (const [index, { act, age }] of steps.entries()) {
        const socket = sockets.at(-1 - age) ?? sockets[0];
        const before = sockets.map(({ keys }) => keys.length);
        if (act === 'key' && !link.write(String(index))) dropped.push(String(index));
        if (act === 'open' || act === 'connect') {
          socket.opened = true;
          socket.open();
        }
        if (socket.opened && ['mine', 'connect', 'other'].includes(act)) {
          socket.instance = act === 'other' || socket.instance === 'other' ? 'other' : 'mine';
          socket.say({ type: 'identity', instance: socket.instance });
        }
        if (act === 'busy' && socket.opened) socket.say({ type: 'backpressure', active: true });
        if (act === 'break') socket.events.broke();
        if (act === 'tick') vi.advanceTimersToNextTimer();
        for (const typed of sockets.filter(({ keys }, i) => keys.length > (before[i] ?? 0))) {
          expect([typed.instance, typed.signal.aborted]).toEqual(['mine', false]);
          if (typed !== sockets[0]) typedAfterRecovery++;
        }
        expect(sockets.filter(({ signal }) => !signal.aborted).length).toBeLessThanOrEqual(1);
      }
      const closed = link.close();
      await vi.advanceTimersByTimeAsync(2000);
      await closed;
      const arrived = sockets.flatMap(({ keys }) => keys);
      expect(arrived).toEqual([...new Set(arrived)].sort((a, b) => a - b));
      expect(arrived.filter((key) => dropped.includes(key))).toEqual([]);
      expect(notices.filter((kind, i) => kind === notices[i - 1])).toEqual([]);
      expect([sockets.every(({ signal }) => signal.aborted), vi.getTimerCount()]).toEqual([
        true,
        0,
      ]);
    },
  );
  await fc.assert(property, { numRuns: 200 });
  expect(typedAfterRecovery).toBeGreaterThan(10);
});
