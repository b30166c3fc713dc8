import { expect, onTestFinished, test, vi } from 'vitest';
import { SizeLease } from '../../../../src/broker/hosts/relay/size-lease';

/** Relay hands the size to another client after this long without a request. */
const EXPIRY_MS = 300_000;

test('a size is asked for again before Relay lets it lapse, and no more once it is released', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const size = { cols: 100, rows: 30 };
  const api = { resize: vi.fn(async () => ({ applied: true })), releaseSize: vi.fn() };
  const owner = { name: 'a', api: () => api, size: () => size, resizing: (request) => request() };
  const lease = new SizeLease(owner, 'ours', false);
  lease.want(size);
  await lease.settle();

  for (let period = 0; period < 3; period++) {
    api.resize.mockClear();
    await vi.advanceTimersByTimeAsync(EXPIRY_MS / 2);
    expect(api.resize).toHaveBeenCalledWith('a', size, 'ours');
  }
  await lease.release();
  expect(api.releaseSize.mock.calls).toEqual([['a', 'ours']]);
  expect(vi.getTimerCount()).toBe(0);
});
