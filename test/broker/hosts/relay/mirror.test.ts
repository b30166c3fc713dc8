import { beforeEach, expect, test, vi } from 'vitest';
import { Mirror } from '../../../../src/broker/hosts/relay/mirror';

const SIZE = { cols: 80, rows: 24 };

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  return () => vi.useRealTimers();
});

/** A worker whose screen is all that it has written, and a mirror of it. */
function mirrored({ isWhole = true, canvas = {} } = {}) {
  const it = { theirs: '', ours: '' };
  const repaint = ({ screen }) => void (it.ours = screen);
  const mirror = new Mirror(
    async () => ({ ...SIZE, screen: it.theirs, offset: it.theirs.length }),
    {
      ...{ size: () => SIZE, repaint, changed() {}, lostOutput() {} },
      mend: (snapshot) => it.ours !== snapshot.screen && (repaint(snapshot), true),
      write: (bytes) => (it.ours += bytes),
      ...canvas,
    },
    isWhole,
  );
  mirror.resume();
  const writes = (chunk) => mirror.receive({ chunk, offset: (it.theirs += chunk).length });
  return Object.assign(it, { mirror, writes });
}

test('a last frame that is lost, which no later offset shows, is made up for', async () => {
  const it = mirrored();
  it.writes('heard ');
  it.theirs += 'lost';
  await vi.runAllTimersAsync();
  expect([it.ours, it.mirror.trust]).toEqual(['heard lost', 'settled']);
  it.writes('!');
  expect(it.ours).toBe('heard lost!');
});

test('a screen that cannot be made equal still settles, and is then left alone', async () => {
  const it = mirrored({ isWhole: false, canvas: { mend: () => true } });
  await vi.runAllTimersAsync();
  it.writes('text');
  await vi.runAllTimersAsync();
  expect(it.mirror.trust).toBe('settled');
});

test('output that overtakes the reply to a resize waits for it', () => {
  const it = mirrored();
  it.mirror.defer();
  it.writes('redrawn');
  expect(it.ours).toBe('');
  it.mirror.resume();
  expect(it.ours).toBe('redrawn');
});
