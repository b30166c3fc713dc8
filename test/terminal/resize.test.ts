import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { PackedPage } from '../../src/terminal/packed-page';
import { Screen } from '../../src/terminal/screen';
import { disputedText, drawing, outputOf, plainText, sizes, styles } from './program-output';

const SMALLEST = { cols: 2, rows: 1 };

function screenOf(output, size, scrollback = 10_000) {
  const screen = new Screen({ size, scrollback });
  screen.write(output);
  return screen;
}

/** The history and the screen, with wrapped rows joined. */
function textOf(screen) {
  const top = screen.firstRow - screen.topRow;
  const rows = screen.lines(screen.firstRow, Infinity);
  const text = rows.map((row, i) => (screen.isWrapped(top + i) ? row : `\n${row}`)).join('');
  return text.replace(/ +$/gm, '').trim();
}

const numbered = (count) =>
  Array.from({ length: count }, (_, n) => `${n} ${'text 日本 '.repeat(n % 11)}.\r\n`).join('');

test.each([10_000, 2000, 0])('a moment at the smallest size keeps all of %i rows', (limit) => {
  const size = { cols: 120, rows: 40 };
  const screen = screenOf(numbered(3000), size, limit);
  const before = screen.history(screen.firstRow, Infinity);
  screen.resize(SMALLEST);
  screen.resize(size);
  expect(screen.history(screen.firstRow, Infinity)).toEqual(before);
  expect(screen.cursor).toMatchObject({ x: 0, y: 39 });
});

test('output in a narrow pane pushes out one old row for each new one', () => {
  const screen = screenOf(numbered(500), { cols: 200, rows: 50 }, 451);
  screen.resize({ cols: 20, rows: 10 });
  screen.write('new\r\n'.repeat(5));
  expect(textOf(screen)).toMatch(/^[0-5] /);
  screen.write('new\r\n'.repeat(2000));
  expect(textOf(screen)).not.toContain('text');
});

test("the cursor's line is rewrapped, and the cursor stays after it", () => {
  const question = `${'Is this a long question? '.repeat(3)}Say so: `;
  const screen = screenOf(`before\r\n${question}`, { cols: 120, rows: 10 });
  screen.resize({ cols: 40, rows: 10 });
  expect(screen.cursor).toMatchObject({ x: 3, y: 3 });
  screen.resize({ cols: 120, rows: 10 });
  screen.write('yes');
  expect(screen.lines(0, 2)).toEqual(['before', `${question}yes`]);
});

test('a line editor finds the start of its line where it expects to', () => {
  const screen = screenOf(`before\r\n\x1b[?2004h$ ${'x'.repeat(48)}`, { cols: 20, rows: 10 });
  screen.resize({ cols: 60, rows: 10 });
  screen.write(`\r\x1b[K${'\x1b[A\x1b[K'.repeat(2)}$ ${'x'.repeat(48)}`);
  screen.resize({ cols: 10, rows: 10 });
  screen.write(`\r\x1b[K$ ${'x'.repeat(48)}`);
  expect(textOf(screen)).toBe(`before\n$ ${'x'.repeat(48)}`);
});

test.each([
  ['normal', ''],
  ['alternate', '\x1b[?1049h'],
])('rows under the cursor of the %s screen come back with the size', (_, enter) => {
  const size = { cols: 20, rows: 4 };
  const screen = screenOf(`${enter}one\r\ntwo 日本\r\nthree\r\nfour\x1b[2;4H`, size);
  screen.resize(SMALLEST);
  screen.resize(size);
  screen.write('!');
  expect([0, 1, 2, 3].map((y) => screen.rowText(y))).toEqual(['one', 'two!日本', 'three', 'four']);
});

test('a shell that was under a full-screen program is whole when that ends', () => {
  const screen = screenOf(`${numbered(30)}\x1b[?1049hvim`, { cols: 80, rows: 10 });
  screen.resize(SMALLEST);
  screen.write('\x1b[Hv');
  screen.resize({ cols: 33, rows: 7 });
  screen.write('\x1b[?1049l$');
  expect(textOf(screen)).toBe(`${numbered(30).replaceAll('\r', '')}$`);
});

test('no resize changes any text', () => {
  const output = outputOf(plainText, plainText, disputedText, styles, drawing);
  const steps = fc.array(fc.tuple(output, fc.array(sizes, { maxLength: 3 })), { maxLength: 4 });
  fc.assert(
    fc.property(sizes, fc.nat(20), steps, (size, limit, all) => {
      const screen = screenOf('', size, limit);
      for (const [written, later] of all) {
        screen.write(`${written}\x1b[?1049l`);
        // A row of blanks that continues another is joined to it, so only the characters are compared.
        const characters = () => textOf(screen).replace(/\s/g, '');
        const before = characters();
        for (const next of later) screen.resize(next);
        expect(characters().endsWith(before)).toBe(true);
      }
    }),
    { numRuns: Number(process.env.RUNS ?? 150) },
  );
});

test('a resize unpacks only the rows that it shows', () => {
  const screen = screenOf(numbered(3000), { cols: 120, rows: 40 });
  const unpack = vi.spyOn(PackedPage.prototype, 'unpack');
  screen.resize({ cols: 77, rows: 40 });
  expect(unpack.mock.calls.length).toBeLessThan(100);
  unpack.mockRestore();
});
