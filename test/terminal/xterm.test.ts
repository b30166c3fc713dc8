import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Screen } from '../../src/terminal/screen';
import { disputedText, drawing, outputOf, plainText, sizes, styles } from './program-output';
import { describeCells, StockTerminal } from './stock';

test('our printing, scrolling and reading of cells agree with a stock emulator', () => {
  fc.assert(
    fc.property(
      sizes,
      outputOf(plainText, styles, drawing),
      fc.integer({ min: 1, max: 99 }),
      (size, output, step) => {
        const screen = new Screen({ size, scrollback: 50 });
        const stock = new StockTerminal(size);
        // In pieces, since each write starts on the path for plain text.
        const bytes = Buffer.from(output);
        for (let at = 0; at < bytes.length; at += step) screen.write(bytes.subarray(at, at + step));
        stock.write(output);
        expect(describeCells(screen, size)).toEqual(describeCells(stock, size));
        expect(screen.cursor).toMatchObject(stock.cursor);
      },
    ),
    { numRuns: Number(process.env.RUNS ?? 300) },
  );
});

test('scrollback and its rewrapping agree with a stock emulator', () => {
  const lines = fc.array(fc.stringMatching(/^[a-z日]{0,50}$/), { maxLength: 25, size: 'max' });
  const wideEnough = sizes.filter(({ cols }) => cols > 2);
  fc.assert(
    fc.property(wideEnough, lines, fc.array(wideEnough, { maxLength: 3 }), (size, text, later) => {
      const screen = new Screen({ size, scrollback: 2000 });
      const stock = new StockTerminal(size, 2000);
      const output = text.map((line) => `${line}\r\n`).join('');
      screen.write(output);
      stock.write(output);
      for (const next of later) {
        screen.resize(next);
        stock.terminal.resize(next.cols, next.rows);
      }
      expect(screen.lines(0, 3000)).toEqual(stock.lines());
      expect(screen.cursor).toMatchObject(stock.cursor);
    }),
    { numRuns: Number(process.env.RUNS ?? 200) },
  );
});

test('a row reads the same in the scrollback as it did on the screen', () => {
  fc.assert(
    fc.property(sizes, outputOf(plainText, disputedText, styles, drawing), (size, output) => {
      const screen = new Screen({ size, scrollback: 50 });
      // Rows that have scrolled in are the ones that take the short way out.
      screen.write(`${'\n'.repeat(2 * size.rows)}${output}\x1b[?1049l\x1b[r`);
      const top = screen.topRow;
      const shown = screen.history(top, size.rows);
      screen.write(`\x1b[${size.rows}S`);
      expect(screen.history(top, size.rows)).toEqual(shown);
    }),
    { numRuns: Number(process.env.RUNS ?? 200) },
  );
});

test('a character that falls between two slices of a long write is kept', () => {
  for (let padding = 4092; padding < 4097; padding++) {
    const screen = new Screen({ size: { cols: 10, rows: 1 }, scrollback: 0 });
    screen.write(`${'\r'.repeat(padding)}😀—`);
    expect(screen.rowText(0)).toBe('😀—');
  }
});

test('underline shapes, underline colours and links are read, in history and after a resize too', () => {
  const screen = new Screen({ size: { cols: 10, rows: 1 }, scrollback: 5 });
  screen.write(
    '\x1b[4:3;58;2;255;255;255ma\x1b[59;4mb\x1b[m\x1b]8;id=7;https://é.example\x07c\x1b]8;;\x07d',
  );
  const check = (y) =>
    expect([0, 1, 2, 3].map((x) => screen.cell(x, y))).toMatchObject([
      { underline: true, underlineShape: 3, underlineColour: '#ffffff', link: '' },
      { underline: true, underlineShape: 0, underlineColour: null },
      { underline: false, link: 'id=7;https://%C3%A9.example' },
      { link: '' },
    ]);
  check(0);
  screen.write('\r\n');
  check(-1);
  screen.resize({ cols: 12, rows: 2 });
  check(0);
});
