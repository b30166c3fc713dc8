import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ReadSchedule } from '../../../src/broker/reading/read-schedule';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A program that writes every 10 ms. `stream` gives how often its screen was read in that time. */
function streaming(isAwaited = () => false) {
  const read = vi.fn();
  const schedule = new ReadSchedule(read, isAwaited);
  const stream = (ms) => {
    read.mockClear();
    for (let at = 0; at < ms; at += 10) {
      schedule.changed();
      vi.advanceTimersByTime(10);
    }
    return read.mock.calls.length;
  };
  stream(2000);
  return { read, schedule, stream };
}

test('output that reads the same is read less often, and still as soon as it stops', () => {
  const { read, stream } = streaming();
  expect(stream(1000)).toBe(5);
  vi.advanceTimersByTime(100);
  expect(read).toHaveBeenCalledWith(true);
});

test('a key, or a message that waits, brings back the full rate', () => {
  const { schedule, stream } = streaming();
  schedule.stir();
  expect(stream(50)).toBeGreaterThan(0);
  expect(stream(1000)).toBe(25);
  expect(streaming(() => true).stream(1000)).toBe(25);
});
