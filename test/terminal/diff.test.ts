import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Display } from '../../src/terminal/diff';
import { Grid } from '../../src/terminal/grid';
import { Screen } from '../../src/terminal/screen';
import { styleOf } from '../../src/terminal/style';
import { disputedText, drawing, modes, outputOf, plainText, sizes, styles } from './program-output';
import { describeCells, stateOf, StockTerminal } from './stock';

const runs = { numRuns: Number(process.env.RUNS ?? 150) };
const frames = (output) => fc.array(fc.tuple(fc.nat(1), output), { minLength: 1, maxLength: 6 });

/** Two panes with a border between and after them, drawn as the TUI draws them. */
function composition(size, depth = 'truecolor') {
  const whole = { cols: size.cols * 2 + 2, rows: size.rows + 1 };
  const grid = new Grid(whole);
  const display = new Display(depth);
  const panes = [0, 1].map((i) => ({
    screen: new Screen({ size, scrollback: 0 }),
    rect: { x: i * (size.cols + 1), y: 1, ...size },
  }));
  for (let y = 1; y < whole.rows; y++) {
    for (const { rect } of panes) grid.write(rect.x + size.cols, y, '│');
  }
  const draw = (index, output) => {
    const { screen, rect } = panes[index];
    screen.write(output);
    screen.paintChanges(grid, rect);
    const cursor = { ...screen.cursor, x: rect.x + screen.cursor.x, y: rect.y + screen.cursor.y };
    return { bytes: display.update(grid, cursor), cursor };
  };
  return { whole, grid, display, panes, draw };
}

test('applying the diff of a frame gives that frame, on a stock emulator', () => {
  fc.assert(
    fc.property(sizes, frames(outputOf(plainText, styles, drawing)), (size, steps) => {
      const { whole, grid, draw } = composition(size);
      const terminal = new StockTerminal(whole);
      for (const [index, output] of steps) {
        const { bytes, cursor } = draw(index, output);
        terminal.write(bytes);
        expect(describeCells(terminal, whole)).toEqual(describeCells(grid, whole));
        expect(terminal.cursor).toEqual({ x: cursor.x, y: cursor.y });
      }
    }),
    runs,
  );
});

test('a pane reaches the terminal with its links, underlines, clusters and cursor', () => {
  fc.assert(
    fc.property(
      sizes,
      frames(outputOf(plainText, disputedText, styles, drawing, modes)),
      (size, steps) => {
        const { whole, panes, draw } = composition(size);
        const terminal = new Screen({ size: whole, scrollback: 0 });
        for (const [index, output] of steps) {
          const { bytes, cursor } = draw(index, output);
          terminal.write(bytes);
          expect(terminal.cursor).toMatchObject(cursor.visible ? cursor : { visible: false });
        }
        for (const { screen, rect } of panes) {
          const shown = {
            size,
            isWrapped: (y) => screen.isWrapped(y),
            cell: (x, y) => terminal.cell(rect.x + x, rect.y + y),
          };
          const { cells, extras } = stateOf(screen);
          expect(stateOf(shown)).toMatchObject({ cells, extras });
        }
      },
    ),
    runs,
  );
});

test('borders and plain text stay in place on a terminal that disputes widths', () => {
  fc.assert(
    fc.property(sizes, frames(outputOf(plainText, disputedText, drawing)), (size, steps) => {
      const { whole, grid, draw } = composition(size);
      const terminal = new StockTerminal(whole);
      for (const [index, output] of steps) terminal.write(draw(index, output).bytes);
      for (let y = 0; y < whole.rows; y++) {
        for (let x = 0; x < whole.cols; x++) {
          const { chars } = grid.cell(x, y);
          if (/^[ -~│]$/.test(chars)) expect(terminal.cell(x, y).chars, `${x},${y}`).toBe(chars);
        }
      }
    }),
    runs,
  );
});

test('a key at the caret costs its own byte, and a frame without changes costs none', () => {
  const { draw } = composition({ cols: 40, rows: 5 });
  draw(0, '\x1b[32m$ ');
  draw(0, '\x1b[38;2;1;2;3mx');
  expect([...'ls -l'].map((key) => draw(0, key).bytes)).toEqual([...'ls -l']);
  expect(draw(0, '').bytes).toBe('');
  expect(draw(0, '\x1b[m\b \b').bytes).toBe('\b\x1b[m \b');
  expect(draw(0, ' ').bytes).toBe(' ');
});

test('a pane that scrolls is scrolled in the terminal, and a large frame is synchronized', () => {
  const { draw } = composition({ cols: 40, rows: 20 });
  const line = (n) => `\r\n${String.fromCharCode(97 + n).repeat(39)}`;
  const first = draw(0, Array.from({ length: 20 }, (_, n) => line(n)).join('')).bytes;
  expect(first).toMatch(/^\x1b\[\?2026h.*\x1b\[\?2026l$/s);
  expect(draw(0, line(20)).bytes.length).toBeLessThan(100);
});

test.each([
  ['truecolor', '\x1b[1;38;2;255;0;0;48;5;21mx'],
  ['256', '\x1b[1;38;5;196;48;5;21mx'],
  ['16', '\x1b[1;91;44mx'],
  ['none', '\x1b[1mx'],
])('colours are reduced to %s', (depth, expected) => {
  const grid = new Grid({ cols: 4, rows: 1 });
  const display = new Display(depth);
  display.update(grid);
  grid.write(0, 0, 'x', styleOf({ bold: true, fg: '#ff0000', bg: 21 }));
  expect(display.update(grid)).toBe(expected);
});

test('after invalidate, the frame is drawn again whatever the terminal showed', () => {
  const { whole, grid, display, draw } = composition({ cols: 10, rows: 2 });
  const terminal = new StockTerminal(whole);
  terminal.write(`${draw(0, 'kept').bytes}\x1b[41m\x1b[2Jjunk`);
  display.invalidate();
  terminal.write(draw(0, '').bytes);
  expect(describeCells(terminal, whole)).toEqual(describeCells(grid, whole));
});
