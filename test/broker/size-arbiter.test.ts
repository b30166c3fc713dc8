import { expect, onTestFinished, test, vi } from 'vitest';
import { SizeArbiter } from '../../src/broker/size-arbiter';

test('only a settled size is applied, unless a key needs it first', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const applied = [];
  const arbiter = new SizeArbiter(({ cols }) => applied.push(cols));
  const client = {};
  for (const cols of [80, 19, 50, 81]) {
    arbiter.offer(client, { cols, rows: 24 }, false);
    vi.advanceTimersByTime(30);
  }
  vi.runAllTimers();
  expect(applied).toEqual([80, 81]);

  arbiter.offer(client, { cols: 120, rows: 24 }, false);
  arbiter.typed(client);
  expect([applied, vi.getTimerCount()]).toEqual([[80, 81, 120], 0]);
});
