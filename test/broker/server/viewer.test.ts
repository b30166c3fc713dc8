import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Viewer } from '../../../src/broker/server/viewer';
import { Screen } from '../../../src/terminal/screen';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  vi.runAllTimers();
  vi.useRealTimers();
});

function watch(source) {
  const copy = new Screen({ size: source.size, scrollback: 0 });
  const watcher = { copy, bytes: 0, viewer: undefined };
  watcher.viewer = new Viewer(source, (data) => {
    watcher.bytes += Buffer.byteLength(data);
    if (typeof data !== 'string') return copy.write(data);
    const snapshot = JSON.parse(data);
    copy.reset();
    copy.resize(snapshot.size);
    copy.write(snapshot.data);
  });
  return watcher;
}

const newScreen = () => new Screen({ size: { cols: 30, rows: 6 }, scrollback: 50 });
const cellsOf = (screen) => [
  screen.history(screen.topRow, screen.size.rows).map(({ ansi }) => ansi),
  screen.cursor,
];

test('a viewer ends equal to the screen, however it is cut, batched, resized and stalled', () => {
  const stream = Buffer.from(
    Array.from({ length: 4000 }, (_, i) => `\x1b[3${i % 8}m日本${i}${i % 7 ? ' ' : '\r\n'}`).join(
      '',
    ),
  );
  const step = fc.oneof(
    fc.integer({ min: 1, max: 40 }),
    fc.integer({ min: 1, max: 6000 }),
    fc.constantFrom('tick', 'acknowledge', 'focus', 'resize'),
  );
  const property = fc.property(fc.nat(200), fc.array(step, { maxLength: 30 }), (start, steps) => {
    const screen = newScreen();
    let at = start;
    screen.write(stream.subarray(0, at));
    const watcher = watch(screen);
    const { viewer } = watcher;
    for (const step of [...steps, 'acknowledge', 'tick']) {
      if (step === 'tick') vi.runAllTimers();
      else if (step === 'acknowledge') viewer.acknowledge(watcher.bytes);
      else if (step === 'focus') viewer.focused = !viewer.focused;
      else if (step === 'resize') {
        screen.resize({ cols: 20 + (at % 20), rows: 4 + (at % 5) });
        viewer.resize(screen.size);
      } else viewer.output(screen.write(stream.subarray(at, (at += step))));
    }
    expect(cellsOf(watcher.copy)).toEqual(cellsOf(screen));
  });
  fc.assert(property);
});

test('an echo is sent at once, and a flood as snapshots', () => {
  const screen = newScreen();
  const watcher = watch(screen);
  watcher.viewer.output(screen.write('x'));
  expect([watcher.copy.rowText(0), vi.getTimerCount()]).toEqual(['x', 0]);

  for (let i = 0; i < 1000; i++) {
    watcher.viewer.output(screen.write(`${'flood '.repeat(200)}\r\n${i}`));
    watcher.viewer.acknowledge(watcher.bytes);
  }
  vi.runAllTimers();
  expect(watcher.copy.rowText(5)).toBe('999');
  expect(watcher.bytes).toBeLessThan(12_000);
});

test('the rest of a large redraw in the focused pane follows the acknowledgement at once', () => {
  const screen = new Screen({ size: { cols: 200, rows: 50 }, scrollback: 0 });
  const sent = [];
  const viewer = new Viewer(screen, (data) => sent.push(data));
  const total = () => sent.reduce((sum, data) => sum + data.length, 0);
  const snapshot = total();
  for (let read = 0; read < 3; read++) viewer.output(screen.write('x'.repeat(4000)));
  expect(total() - snapshot).toBeLessThan(12_000);
  viewer.acknowledge(total());
  expect(total() - snapshot).toBe(12_000);
});
