import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Screen } from '../../src/terminal/screen';
import { anyOutput, sizes } from './program-output';
import { stateOf, StockTerminal } from './stock';

test('a snapshot plus the stream equals the screen, wherever the cut falls', () => {
  fc.assert(
    fc.property(sizes, anyOutput, anyOutput, fc.nat(12), (size, before, after, shift) => {
      const bytes = Buffer.from(before + after);
      const cut = Math.max(0, Buffer.byteLength(before) - shift);
      const screen = new Screen({ size, scrollback: 20, onReply: () => {} });
      const viewer = new Screen({ size, scrollback: 0 });
      screen.write(bytes.subarray(0, cut));
      viewer.write(screen.snapshot());
      expect(stateOf(viewer)).toEqual(stateOf(screen));
      viewer.write(screen.write(bytes.subarray(cut)));
      expect(stateOf(viewer)).toEqual(stateOf(screen));
    }),
    { numRuns: Number(process.env.RUNS ?? 500) },
  );
});

test('a reset viewer keeps nothing of what it showed before', () => {
  fc.assert(
    fc.property(sizes, anyOutput, anyOutput, (size, before, after) => {
      const used = new Screen({ size, scrollback: 0 });
      const fresh = new Screen({ size, scrollback: 0 });
      used.write(`${before}\x1b]0;unfinished`);
      used.reset();
      used.write(after);
      fresh.write(after);
      expect(stateOf(used)).toEqual(stateOf(fresh));
    }),
  );
});

test('a stock emulator gets the hidden cursor, mouse encoding, margins, cursor shape and link back', () => {
  const size = { cols: 20, rows: 10 };
  const screen = new Screen({ size, scrollback: 0 });
  screen.write(
    '\x1b]8;;https://a.example\x07link\x1b]8;;\x07\x1b[?25l\x1b[?1006h\x1b[2;8r\x1b[5 q',
  );
  const stock = new StockTerminal(size);
  let replies = '';
  stock.terminal.onData((data) => (replies += data));
  stock.write(`${screen.snapshot()}\x1b[?25$p\x1b[?1006$p\x1bP$qr\x1b\\`);
  expect(replies).toBe('\x1b[?25;2$y\x1b[?1006;1$y\x1bP1$r2;8r\x1b\\');
  expect(screen.snapshot()).toContain('\x1b[5 q');
  expect(screen.snapshot()).toContain('\x1b]8;;https://a.example\x1b\\link\x1b]8;;\x1b\\');
});

test('a snapshot leaves out the scrollback', () => {
  const screen = new Screen({ size: { cols: 20, rows: 3 }, scrollback: 10_000 });
  screen.write(`${'old\r\n'.repeat(5000)}a\r\nb\r\nc`);
  expect(screen.snapshot()).not.toContain('old');
});
