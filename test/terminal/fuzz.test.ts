import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Display } from '../../src/terminal/diff';
import { Grid } from '../../src/terminal/grid';
import { Screen } from '../../src/terminal/screen';
import { anyOutput, anySequence, sizes } from './program-output';

const step = fc.oneof(
  anyOutput,
  fc.array(anySequence).map((list) => list.join('x')),
  fc.uint8Array({ maxLength: 60 }),
  sizes,
);

/** All that a display may write: nothing of a pane's own sequences gets through to the terminal. */
const DISPLAY_OUTPUT =
  /\x1b\[[\d;:]*[mHCGKXr]|\x1b\[(\d q|2J|\?(7|25|2026)[hl])|\x1b\]8;[ -~]*\x1b\\|[\r\n\x08]|\P{Cc}/gu;

test('no bytes and no resizes break a screen, or reach the terminal', () => {
  fc.assert(
    fc.property(sizes, fc.array(step, { maxLength: 12 }), (size, steps) => {
      const screen = new Screen({ size, scrollback: 10, onReply: () => {} });
      const grid = new Grid({ cols: 24, rows: 7 });
      const display = new Display();
      for (const [index, next] of steps.entries()) {
        if (next.cols) screen.resize(next);
        else screen.write(next);
        screen.paintChanges(grid, grid.bounds);
        expect(display.update(grid, screen.cursor).replace(DISPLAY_OUTPUT, '')).toBe('');
        const { cols, rows } = screen.size;
        expect(screen.snapshot().length).toBeLessThan(1000 + 400 * cols * rows);
        // A resize may add rows, since it loses no text.
        const kept = screen.history(0, Infinity).length;
        if (steps.slice(0, index + 1).every((each) => !each.cols))
          expect(kept).toBeLessThanOrEqual(10 + rows);
        expect(screen.cursor.y).toBeLessThan(rows);
      }
      screen.write('\x18\x1bcok');
      expect(screen.rowText(0)).toBe('ok');
    }),
    { numRuns: Number(process.env.RUNS ?? 200) },
  );
});
