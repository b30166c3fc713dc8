import { describe, expect, test } from 'vitest';
import { Grid } from '../../src/terminal/grid';
import { Button } from '../../src/terminal/input/events';
import { parseKeyName } from '../../src/terminal/input/key-names';
import { Screen } from '../../src/terminal/screen';
import { historyPage } from '../../src/broker/screen-text';
import { CopyMode } from '../../src/tui/copy/copy-mode';

const SIZE = { cols: 20, rows: 5 };
const numbered = (count) => Array.from({ length: count }, (_, n) => `row ${n}`);

/** Copy mode over a real screen, with its pages as the broker cuts them. */
function open(lines, { scrollback = 10_000, ...options } = {}) {
  const screen = new Screen({ size: SIZE, scrollback });
  screen.write(lines.join('\r\n'));
  const grid = new Grid(SIZE);
  const pane = { screen, grid, copied: [], exits: [], fetches: 0 };
  const mode = new CopyMode({
    size: SIZE,
    caret: screen.cursor,
    fetchHistory: async (range) => (pane.fetches++, historyPage(screen, range)),
    onChange: () => {},
    onCopy: (text) => pane.copied.push(text),
    onExit: (problem) => pane.exits.push(problem),
    ...options,
  });
  const settle = async () => {
    await new Promise(setImmediate);
    if (!pane.exits.length) pane.cursor = mode.draw(grid, grid.bounds);
    pane.rows = Array.from({ length: SIZE.rows }, (_, y) => grid.rowText(y));
    return pane;
  };
  return Object.assign(pane, {
    mode,
    /** Key names with spaces between, all typed before any page has come. */
    keys(names) {
      for (const name of names.split(' ').filter(Boolean)) mode.key(parseKeyName(name));
      return settle();
    },
    mouse(action, x, y, { button = Button.left, clicks = 1 } = {}) {
      mode.mouse({ type: 'mouse', action, button, mods: 0, x, y }, clicks);
      return settle();
    },
    marked: (y, flag) =>
      [...pane.rows[y]].map((c, x) => (grid.cell(x, y)[flag] ? c : '.')).join(''),
  });
}

test('keys that wait for history, and a search being typed, outlast a resize', async () => {
  const pane = open(numbered(50));
  const typed = pane.keys('g');
  pane.mode.resize(SIZE);
  expect((await typed).rows[0]).toBe('row 0');
  await pane.keys('/ w Space 3');
  pane.mode.resize(SIZE);
  expect((await pane.keys('7 Enter y')).copied).toEqual(['row 37']);
});

describe('moving', () => {
  test('fetches only the pages that it reaches', async () => {
    const pane = await open(numbered(3000)).keys('PageUp k');
    expect(pane.rows).toEqual(numbered(2995).slice(-5));
    expect([pane.fetches, pane.mode.status]).toEqual([1, 'copy 5/2995']);
    await pane.keys('6 0 0 k');
    expect([pane.rows[0], pane.fetches]).toEqual(['row 2393', 2]);
    expect((await pane.keys('g')).rows[0]).toBe('row 0');
    expect((await pane.keys('G')).rows[4]).toBe('row 2999');
  });

  test('the view stays put under output, even when its rows have expired', async () => {
    const pane = await open(numbered(2000), { scrollback: 2000 }).keys('C-u');
    const { rows } = pane;
    pane.screen.write('\r\nflood'.repeat(5000));
    expect((await pane.keys('')).rows).toEqual(rows);
    expect((await pane.keys('g')).rows[0]).toBe('row 1500');
  });

  test('rows keep their colours', async () => {
    const pane = await open(['\x1b[1;31mred\x1b[m', ...numbered(9)]).keys('g');
    expect(pane.grid.cell(0, 0)).toMatchObject({ chars: 'r', fg: 1, bold: true });
  });

  // A pane that has just opened is resized a moment later, by when the person may be in its history.
  test.each([20, 30])('a resize to %i columns keeps the cursor where it was', async (cols) => {
    const pane = await open(numbered(200)).keys('g');
    pane.screen.resize({ cols, rows: 6 });
    pane.mode.resize(SIZE);
    expect((await pane.keys('j v Down $')).rows[0]).toBe('row 0');
    expect((await pane.keys('Enter')).copied).toEqual(['row 1\nrow 2']);
  });

  test('a resize keeps the place in the history', async () => {
    const pane = await open(numbered(2000)).keys('g');
    pane.screen.resize({ cols: 30, rows: 5 });
    pane.mode.resize(SIZE);
    expect((await pane.keys('')).rows[0]).toBe('row 0');
  });
});

describe('copying', () => {
  const LONG = 'a line that is long enough to wrap twice over';
  const TEXT = ['  foo.bar baz  ', '', LONG, '日本語 e\u0301👨‍👩‍👧!', 'end'];

  test.each([
    ['g ^ v e y', 'foo'],
    ['g w w v $ y', '.bar baz'],
    ['g W v E Enter', 'foo.bar'],
    ['g $ v b b y', 'bar baz'],
    ['g j j j V y', LONG],
    ['g j j y', LONG],
    ['g j j v $ y', LONG],
    ['g V } j y', `  foo.bar baz\n\n${LONG}`],
    ['G k l v l y', '本語'],
    ['G k $ h v h y', 'e\u0301👨‍👩‍👧'],
    ['G l v l o h y', 'end'],
  ])('%s copies %j', async (keys, text) => {
    const pane = await open(TEXT).keys(keys);
    expect([pane.copied, pane.exits]).toEqual([[text], [undefined]]);
  });

  test('the selection shows, and Escape drops it before it leaves', async () => {
    const pane = await open(['one two', 'three']).keys('k 0 w v j h h');
    expect([pane.marked(0, 'inverse'), pane.marked(1, 'inverse')]).toEqual(['....two', 'thr..']);
    await pane.keys('Escape');
    expect([pane.marked(0, 'inverse'), pane.exits]).toEqual(['.......', []]);
    await pane.keys('Escape');
    expect([pane.copied, pane.exits]).toEqual([[], [undefined]]);
  });
});

describe('the mouse', () => {
  test('a drag copies on release, and scrolls past the edge', async () => {
    const pane = open(numbered(20), { byMouse: true });
    await pane.mouse('press', 2, 0);
    await pane.mouse('move', 4, -3);
    await pane.mouse('release', 4, -3);
    expect([pane.copied, pane.exits]).toEqual([['14\nrow'], []]);
  });

  test.each([
    [2, 'src/a-b.ts:7'],
    [3, 'see (src/a-b.ts:7).'],
  ])('%i clicks copy %s', async (clicks, text) => {
    const pane = open(['see (src/a-b.ts:7).'], { byMouse: true });
    await pane.mouse('press', 8, 0, { clicks });
    await pane.mouse('release', 8, 0);
    expect([pane.copied, pane.exits]).toEqual([[text], [undefined]]);
  });

  test('the wheel scrolls, and leaves at the bottom', async () => {
    const pane = open(numbered(20), { byMouse: true });
    expect((await pane.mouse('press', 0, 0, { button: Button.wheelUp })).rows[0]).toBe('row 12');
    expect((await pane.mouse('press', 0, 0, { button: Button.wheelDown })).exits).toHaveLength(1);
  });
});

describe('searching', () => {
  const TEXT = [
    'Needle',
    ...numbered(1500),
    'a needle, a NEEDLE',
    'fifteen letters needle',
    'a.c abc',
  ];

  test('goes both ways, round the ends and across wrapped rows', async () => {
    const pane = await open(TEXT).keys('? n e e d l e Enter');
    expect([pane.cursor, pane.mode.status]).toMatchObject([
      { x: 16, y: 2 },
      'copy 0/1500, match 4/4',
    ]);
    expect([1, 2, 3].map((y) => pane.marked(y, 'underline'))).toEqual([
      '..needle....NEEDLE',
      '.'.repeat(20),
      '..',
    ]);
    expect([2, 3].map((y) => pane.marked(y, 'inverse'))).toEqual([`${'.'.repeat(16)}need`, 'le']);
    expect((await pane.keys('3 n')).rows[0]).toBe('Needle');
    expect((await pane.keys('n')).mode.status).toMatch('match 4/4 wrapped');
    expect((await pane.keys('N')).mode.status).toMatch('match 1/4 wrapped');
  });

  test.each([
    ['/ N e e', 'match 1/1'],
    ['? a . c', 'match 1/1'],
    ['? q ( [', 'no match'],
  ])('%s is literal, and minds case only with a capital', async (keys, status) => {
    expect((await open(TEXT).keys(`${keys} Enter`)).mode.status).toMatch(status);
  });

  test('follows the typing, and goes back when cancelled', async () => {
    const pane = await open(TEXT).keys('? w Space 7 0 0');
    expect(pane.rows).toEqual(['row 698', 'row 699', 'row 700', 'row 701', 'search up: w 700']);
    await pane.keys('Escape');
    expect([pane.mode.status, pane.exits]).toEqual(['copy 0/1500', []]);
  });
});

describe('a host that does not answer', () => {
  test('does not keep the person in copy mode', async () => {
    const pane = open([], { fetchHistory: () => new Promise(() => {}) });
    expect((await pane.keys('k q')).exits).toEqual([undefined]);
  });

  test('ends it with the reason', async () => {
    const pane = open([], { fetchHistory: () => Promise.reject(new Error('timed out')) });
    expect((await pane.keys('k')).exits).toEqual(['history is not available: timed out']);
  });
});
