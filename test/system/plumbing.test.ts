import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { MAX_PENDING_INPUT_BYTES } from '../../src/protocol/limits';
import { PendingInput } from '../../src/system/pending-input';
import { KeyedQueue, oneAtATime, SerialQueue } from '../../src/system/serial-queue';
import { waitUntil } from '../../src/system/wait';

test('a wait ends at its answer, its deadline, its signal or an error, and leaves no listener', async () => {
  const source = new EventEmitter();
  const stop = new AbortController();
  const on: [EventEmitter, string][] = [[source, 'change']];
  let value = undefined;
  const failing = () => {
    if (value === false) throw new Error('no');
  };
  const waits = Promise.allSettled([
    waitUntil(() => value, { on, withinMs: Infinity }),
    waitUntil(() => undefined, { on, withinMs: 1 }),
    waitUntil(() => undefined, { on, withinMs: Infinity, signal: stop.signal }),
    waitUntil(failing, { on, withinMs: Infinity }),
  ]);
  value = false;
  source.emit('change');
  stop.abort();
  const ends = (await waits).map((end) => ('value' in end ? end.value : end.reason.message));
  expect(ends).toEqual([false, undefined, undefined, 'no']);
  expect(source.listenerCount('change')).toBe(0);
});

test('tasks run in order, also after one that fails, and keys do not wait for each other', async () => {
  const ran = [];
  const serial = new SerialQueue();
  const failed = serial.run(() => Promise.reject(new Error('no')));
  await serial.run(() => ran.push('after'));
  await expect(failed).rejects.toThrow('no');

  const keyed = new KeyedQueue();
  let release;
  void keyed.run('a', () => new Promise((resolve) => (release = resolve)));
  void keyed.run('a', () => ran.push('a'));
  await keyed.run('b', () => ran.push('b'));
  release();
  await keyed.settled();
  expect(ran).toEqual(['after', 'b', 'a']);
});

test('calls that come during a run share the next one', async () => {
  let runs = 0;
  let later;
  const run = oneAtATime(async () => {
    if (++runs === 1) later = Promise.all([run(), run()]);
  });
  await run();
  await later;
  expect(runs).toBe(2);
});

test('single keys reach the limit too, and taking them makes room', () => {
  const pending = new PendingInput();
  while (pending.hasRoomFor(1)) pending.add({ bytes: Buffer.from('x') });
  expect(pending.waiting.length).toBeLessThan(100_000);
  expect(() => pending.checkRoomFor(1)).toThrow('not reading its input');
  pending.take();
  expect(pending.hasRoomFor(MAX_PENDING_INPUT_BYTES)).toBe(true);
});
