import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { Grid } from '../../src/terminal/grid';
import { key } from '../../src/terminal/input/events';
import { Screen } from '../../src/terminal/screen';
import { textWidth } from '../../src/terminal/widths';
import { LocalEcho } from '../../src/tui/predict/local-echo';

const SIZE = { cols: 60, rows: 4 };
const NAMES = { '\r': 'Enter', '\x7f': 'BSpace' };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A pane on a slow link. `shown` puts guesses in brackets, and `|` at the caret. */
function slowPane(start = '$ ', roundTripMs = () => 150) {
  const screen = new Screen({ size: SIZE, scrollback: 0 });
  const changed = vi.fn();
  const echo = new LocalEcho(screen, roundTripMs, changed);
  const grid = new Grid(SIZE);
  screen.write(start);
  const draw = () => {
    screen.paint(grid, grid.bounds);
    return echo.draw(grid, grid.bounds, screen.cursor) ?? screen.cursor.x;
  };
  return {
    ...{ screen, echo, grid, changed, draw },
    type: (keys) => [...keys].forEach((each) => echo.typed(key(NAMES[each] ?? each))),
    print: (data) => (screen.write(data), echo.output()),
    shown() {
      const caret = draw();
      const cells = Array.from({ length: SIZE.cols }, (_, x) => grid.cell(x, screen.cursor.y));
      const marked = ({ chars, underline }) => (underline && chars ? `[${chars}]` : chars);
      const text = cells.map((cell, x) => (x === caret ? '|' : '') + marked(cell)).join('');
      return text.replaceAll('][', '').trimEnd();
    },
  };
}

/** A pane in which one key has been echoed, so that the next ones are guessed. */
function trusting(...args) {
  const pane = slowPane(...args);
  pane.type('a');
  pane.print('a');
  return pane;
}

describe('a guess', () => {
  test('starts with the first echo, and is underlined until its own', () => {
    const pane = slowPane();
    pane.type('ec漢');
    expect(pane.shown()).toBe('$ |');
    pane.print('e');
    expect(pane.shown()).toBe('$ e[c漢]|');
    expect(pane.screen.rowText(0)).toBe('$ e');
    pane.print('c漢');
    expect(pane.shown()).toBe('$ ec漢|');
  });

  test('erases with Backspace, but never the prompt', () => {
    const pane = trusting();
    pane.type('b\x7f\x7f');
    expect(pane.shown()).toBe('$ |');
    pane.type('\x7f\x7f');
    expect(pane.shown()).toBe('$ |');
  });

  test('stays after Enter, while the keys that follow are hidden until one is echoed', () => {
    const pane = trusting();
    pane.type('b\rnext');
    expect(pane.shown()).toBe('$ a[b]|');
    pane.print('b\r\n$ ');
    expect(pane.shown()).toBe('$ |');
    pane.print('n');
    expect(pane.shown()).toBe('$ n[ext]|');
  });

  test.each([
    ['moves the text after the caret', 'one two   right\x1b[4G', '$ a[bc]|one two right'],
    ['replaces a suggestion', '\x1b[90mpt update\x1b[m\x1b[4G', '$ a[bc]|'],
    ['stops short of the side of a box', '  │\x1b[4G', '$ a[b]| │'],
  ])('%s', (_, after, expected) => {
    const pane = trusting();
    pane.print(after);
    pane.type('bc');
    expect(pane.shown()).toBe(expected);
  });

  test('takes along a caret that the program draws, and follows a box that moves', () => {
    const pane = slowPane('\x1b[?25l> \x1b[7m \x1b[m\b');
    pane.type('abc');
    pane.print('\r\x1b[K\noutput\r\n\x1b[2A\r> a\x1b[7m \x1b[m\b');
    pane.print('\r\x1b[K\x1b[3H> a\x1b[7m \x1b[m\b');
    expect(pane.shown()).toBe('> a[bc]|');
    expect([3, 4, 5].map((x) => pane.grid.cell(x, 2).inverse)).toEqual([false, false, true]);
  });

  test.each([
    ['a wrong guess', (pane) => pane.print('B'), '$ aB|'],
    ['a refused write or an outage', (pane) => pane.echo.rollBack(), '$ a|'],
    ['a timeout', () => vi.advanceTimersByTime(1500), '$ a|'],
  ])('rolls back on %s', (_, fault, expected) => {
    const pane = trusting();
    pane.type('bc');
    expect(pane.shown()).toBe('$ a[bc]|');
    fault(pane);
    pane.type('d');
    expect(pane.shown()).toBe(expected);
    expect(vi.getTimerCount()).toBe(0);
  });

  test('comes back after the line has wrapped, with keys still on their way', () => {
    const pane = trusting();
    pane.type('bcde');
    pane.print('\r\n  ab');
    pane.print('c');
    expect(pane.shown()).toBe('  abc[de]|');
  });

  test.each([
    [29, '$ a|'],
    [30, '$ a[b]|'],
  ])('at %i ms, measured by the link or by the echoes, gives %s', (ms, expected) => {
    for (const measured of [ms, undefined]) {
      const pane = slowPane('$ ', () => measured);
      pane.type('a');
      vi.advanceTimersByTime(measured ? 0 : ms);
      pane.print('a');
      pane.type('b');
      expect(pane.shown()).toBe(expected);
    }
  });
});

describe('a password is not shown', () => {
  test('when the prompt answers with stars', () => {
    const pane = slowPane('Password: ');
    pane.type('*secret');
    pane.print('*');
    expect(pane.shown()).toBe('Password: *|');
  });

  test('when its prompt comes by itself, in the middle of typing ahead', () => {
    const pane = trusting('');
    pane.print('\r\nPassword: ');
    pane.type('secret');
    expect(pane.shown()).toBe('Password: |');
  });

  test('when its prompt has given up, and one of its letters is echoed at the next', () => {
    const pane = slowPane('Password: ');
    pane.type('hunter2');
    pane.print('\r\n$ ');
    pane.type('e');
    pane.print('e');
    expect(pane.shown()).toBe('$ e|');
  });
});

/** Each step types a key, lets the program read one, or lets its output through. */
const steps = fc.array(fc.constantFrom('type', 'type', 'read', 'read', 'arrive', 'stall'), {
  minLength: 60,
  maxLength: 160,
});

/** Runs a line editor behind a link, and calls `check` after each step. */
function converse(pane, keys, schedule, answer, check) {
  const [unsent, sent] = [[...keys], []];
  let output = '';
  const actions = {
    type: () => unsent.length && (sent.push(unsent[0]), pane.type(unsent.shift())),
    read: () => sent.length && (output += answer(sent.shift())),
    arrive: () => (pane.print(output), (output = '')),
    stall: () => vi.advanceTimersByTime(400),
  };
  const rest = [...keys].flatMap(() => ['type', 'read', 'arrive']);
  for (const step of [...schedule, ...rest]) {
    actions[step]();
    check([...keys].slice(0, [...keys].length - unsent.length));
  }
}

test('whatever the timing, a guess is the line that the keys will make, and none is left', () => {
  const keys = fc.array(fc.constantFrom(...'aab 漢é\x7f'), { maxLength: 25, size: 'max' });
  const edit = (line, each) => (each === '\x7f' ? line.slice(0, -1) : [...line, each]);
  let guesses = 0;
  fc.assert(
    fc.property(keys, steps, (all, schedule) => {
      const pane = slowPane();
      let line = [];
      const answer = (each) => `\r$ ${(line = edit(line, each)).join('')}\x1b[K`;
      converse(pane, all, schedule, answer, (typed) => {
        const shown = pane.shown();
        if (!shown.includes('[')) return;
        guesses++;
        const lines = typed.map(
          (_, n) =>
            `$ ${typed
              .slice(0, n + 1)
              .reduce(edit, [])
              .join('')}|`,
        );
        expect(lines).toContain(shown.replace(/[[\]]/g, ''));
      });
      vi.advanceTimersByTime(2000);
      expect(pane.shown()).toBe(`$ ${line.join('')}|`);
      expect(pane.draw()).toBe(2 + textWidth(line.join('')));
    }),
    { numRuns: 100 },
  );
  expect(guesses).toBeGreaterThan(1000);
});

test('whatever the timing, no key of a password is drawn', () => {
  // The secret shares letters with the commands, and has a digit after each to be known by.
  const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  const prompts = fc.constantFrom('Password: ', '', '$ ');
  const masks = fc.constantFrom('', '*');
  const parts = [word('sua'), word(['s1', 'u2', 'a3']), word('sua'), prompts, masks, steps];
  fc.assert(
    fc.property(...parts, (command, secret, next, prompt, mask, schedule) => {
      const pane = slowPane();
      let entered = 0;
      const answer = (each) => {
        if (each === '\r') return `\r\n${++entered === 1 ? prompt : '$ '}`;
        return entered === 1 ? mask : each;
      };
      converse(pane, `${command}\r${secret}\r${next}`, schedule, answer, () =>
        expect(pane.shown()).not.toMatch(/\d/),
      );
    }),
    { numRuns: 200 },
  );
});
