import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readArrangement } from '../../src/tui/layout/arrangement';
import { Board } from '../../src/tui/layout/board';
import { Sandbox } from '../support/sandbox';
import { PREFIX, click, mouse, openTui, paneOf, paneShows, showsPanes } from './view';

async function withAgents(names, options) {
  const box = new Sandbox();
  for (const name of names) await box.spawn(name, ['cat']);
  return { box, terminal: await openTui(box, options) };
}

async function after(terminal, keys, panes) {
  terminal.type(
    [keys]
      .flat()
      .map((key) => PREFIX + key)
      .join(''),
  );
  await showsPanes(terminal, panes);
}

test('nine panes fit a page at 200x50, and the focus moves by number, direction and cycle', async () => {
  const { terminal } = await withAgents([...'abcdefghij'], { cols: 200, rows: 50 });
  await showsPanes(terminal, '*a b c d e f g h i');
  await terminal.waitFor(/page 1\/2 .* Ctrl\+\] \? help/);
  await after(terminal, '5', 'a b c d *e f g h i');
  await after(terminal, ['j', '\x1b[C'], 'a b c d e f g h *i');
  await after(terminal, 'o', '*j');
  await terminal.waitFor('page 2/2');
  await after(terminal, ';', 'a b c d e f g h *i');
  await after(terminal, 'n', '*j');
  await after(terminal, 'p', '*a b c d e f g h i');
});

test('zoom and the layouts give the program its new size', async () => {
  const box = new Sandbox();
  for (const name of 'abc') await box.spawn(name);
  const terminal = await openTui(box);
  for (const [key, panes, size] of [
    ['z', '*a', '27 118'],
    [' ', '*a b c', '27 70'],
    [' ', '*a', '27 118'],
    [' ', '*a b c', '13 58'],
  ]) {
    await after(terminal, key, panes);
    terminal.type('clear; stty size\r');
    await paneShows(terminal, 'a', new RegExp(`^${size}`));
  }
});

test('panes swap, move, hide and filter, and the arrangement is remembered', async () => {
  const { box, terminal } = await withAgents([...'abcd']);
  await after(terminal, 'J', 'c b *a d');
  await after(terminal, '}', 'c b d *a');
  await after(terminal, '\r', '*a b d c');
  await box.ok('kill', 'd');
  await paneShows(terminal, 'd', 'exited', 'top');
  await after(terminal, 'fstatus exited\r', '*d');
  await after(terminal, ['+', '2', '-'], 'a *d c');
  await terminal.waitFor('1 hidden');
  terminal.type(`${PREFIX}d`);
  await terminal.exited;

  const again = await openTui(box);
  await showsPanes(again, 'a *d c');
  await after(again, 'bhidden\x15b\r', 'a *b d c');
});

test('a border moves with the keys and with the mouse, and a click focuses', async () => {
  const { terminal } = await withAgents([...'ab']);
  const widthBecomes = (cols) => terminal.waitFor(() => paneOf(terminal, 'a')?.cols === cols);
  terminal.type(`${PREFIX}\x1b[1;5C\x1b[1;5C`);
  await widthBecomes(66);
  terminal.type(mouse(0, 67, 5) + mouse(32, 50, 5) + mouse(32, 40, 6) + mouse(0, 40, 6, 'm'));
  await widthBecomes(39);
  terminal.type(`${PREFIX}=`);
  await widthBecomes(58);
  terminal.type(click(100, 10));
  await showsPanes(terminal, 'a *b');
});

test('whatever is done, the tiles cover the area exactly once', () => {
  const side = fc.constantFrom('left', 'right', 'up', 'down');
  const step = fc.oneof(
    fc.tuple(fc.constantFrom('focusToward', 'swapToward'), side),
    fc.tuple(fc.constantFrom('focusNext', 'turnPage', 'move'), fc.constantFrom(-1, 1)),
    fc.tuple(fc.constantFrom('toggleZoom', 'nextLayout', 'promote')),
    fc.tuple(
      fc.constant('moveSide'),
      fc.integer({ min: 1, max: 9 }),
      side,
      fc.integer({ min: -99, max: 99 }),
    ),
  );
  const area = fc.record({
    cols: fc.integer({ min: 4, max: 220 }),
    rows: fc.integer({ min: 3, max: 60 }),
  });
  fc.assert(
    fc.property(area, fc.integer({ min: 1, max: 12 }), fc.array(step), (size, count, steps) => {
      const board = new Board(readArrangement(null));
      board.update(
        Array.from({ length: count }, (_, id) => ({ id: `agent ${id}` })),
        { x: 0, y: 0, ...size },
      );
      for (const [method, ...args] of steps) {
        board[method](...args);
        board.update();
      }
      const covered = new Uint8Array(size.cols * size.rows);
      for (const { rect } of board.tiles) {
        for (let y = rect.y; y < rect.y + rect.rows; y++) {
          for (let x = rect.x; x < rect.x + rect.cols; x++) covered[y * size.cols + x]++;
        }
      }
      expect(covered.every((times) => times === 1)).toBe(true);
      expect(board.tiles.map(({ agent }) => agent)).toContain(board.focused);
    }),
  );
});
