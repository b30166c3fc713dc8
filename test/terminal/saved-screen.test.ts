import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Screen } from '../../src/terminal/screen';
import { anyOutput, sizes } from './program-output';
import { stateOf } from './stock';

const newScreen = (scrollback = 300, size = { cols: 12, rows: 3 }) =>
  new Screen({ size, scrollback });
const numbered = (count) => Array.from({ length: count }, (_, n) => `${n} \x1b[1m日本\x1b[m 語`);
/** A snapshot may write a space where a cell was erased, so blanks at the end of a row do not count. */
const historyOf = (screen) =>
  screen.history(0, Infinity).map(({ ansi, wrapped }) => [ansi.trimEnd(), wrapped]);
const everything = (screen) => [screen.firstRow, historyOf(screen), stateOf(screen)];

function copyOf(screen, scrollback) {
  const copy = newScreen(scrollback);
  copy.load(Buffer.concat(screen.save()));
  return copy;
}

test('a loaded screen goes on as the saved one does, wherever the output was cut', () => {
  fc.assert(
    fc.property(sizes, anyOutput, fc.nat(), (size, output, at) => {
      const screen = newScreen(300, size);
      const bytes = Buffer.from(output);
      const cut = at % (bytes.length + 1);
      screen.write(bytes.subarray(0, cut));
      const copy = copyOf(screen);
      for (const each of [screen, copy]) each.write(bytes.subarray(cut));
      expect(everything(copy)).toEqual(everything(screen));
    }),
    { numRuns: Number(process.env.RUNS ?? 40) },
  );
});

test('history that has expired in part, and been rewrapped, is loaded with its numbers', () => {
  const screen = newScreen();
  screen.write(`${numbered(700).join('\r\n')}\r\n\x1b]7501;state=idle\x07`);
  screen.resize({ cols: 7, rows: 3 });
  const copy = copyOf(screen);
  for (const each of [screen, copy]) each.write('more\r\n'.repeat(150));
  expect([everything(copy), copy.programStatus]).toEqual([everything(screen), 'state=idle']);
});

test('a smaller limit keeps the newest rows', () => {
  const screen = newScreen(2000);
  screen.write(numbered(1000).join('\r\n'));
  const copy = copyOf(screen, 5);
  expect(copy.lines(0, Infinity)).toEqual(screen.lines(992, Infinity));
});

test('bytes that are cut short, or of another format, are refused', () => {
  const saved = Buffer.concat(newScreen().save());
  expect(() => newScreen().load(Buffer.concat([saved, Buffer.of(0)]))).toThrow('not whole');
  const other = Buffer.from(saved.toString().replace('"format":1', '"format":9'));
  expect(() => newScreen().load(other)).toThrow('not in format');
});

test('a new screen can take an earlier one as its history', () => {
  const earlier = newScreen();
  earlier.write('one\r\ntwo is rather long\r\nthree\r\n\x1b[?1049hpicture');
  const screen = newScreen(300, { cols: 30, rows: 2 });
  screen.continueBelow(earlier);
  screen.write('new');
  expect(screen.lines(0, Infinity)).toEqual(['one', 'two is rather long', 'three', 'new', '']);
});
