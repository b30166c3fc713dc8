import { expect, test } from 'vitest';
import { Grid } from '../../src/terminal/grid';
import { Screen } from '../../src/terminal/screen';
import { INVERSE } from '../../src/terminal/style';

test('text is clipped to the grid and to its width, and control characters are not drawn', () => {
  const grid = new Grid({ cols: 6, rows: 3 });
  grid.write(-1, 0, '日a\x1b\nbcd本');
  expect(grid.write(0, 1, 'ab日本', undefined, 5)).toBe(4);
  grid.write(0, 9, 'nowhere');
  expect([0, 1, 2].map((y) => grid.rowText(y))).toEqual([' abcd', 'ab日', '']);
});

test('drawing over half a wide character blanks the other half', () => {
  const grid = new Grid({ cols: 6, rows: 1 });
  grid.write(0, 0, '日本語');
  grid.write(1, 0, 'ab');
  expect(grid.rowText(0)).toBe(' ab 語');
});

test('a copied rectangle never pairs halves of two wide characters', () => {
  const [under, over] = ['日本語', '한국어'].map((text) => {
    const grid = new Grid({ cols: 6, rows: 1 });
    grid.write(0, 0, text);
    return grid;
  });
  under.copy(over, { x: 1, y: 0, cols: 4, rows: 1 });
  expect(under.rowText(0)).toBe('  국');
});

test('a screen is painted clipped from an origin, or padded with blanks', () => {
  const screen = new Screen({ size: { cols: 4, rows: 2 }, scrollback: 0 });
  screen.write('abcdefgh');
  const grid = new Grid({ cols: 8, rows: 3 });
  for (const y of [0, 1, 2]) grid.write(0, y, '########');
  screen.paint(grid, { x: 1, y: 0, cols: 5, rows: 2 }, { x: 1, y: 1 });
  expect([0, 1, 2].map((y) => grid.rowText(y))).toEqual(['#fgh  ##', '#     ##', '########']);
});

test('restyling keeps the text', () => {
  const grid = new Grid({ cols: 3, rows: 1 });
  grid.write(0, 0, 'e\u0301x');
  grid.restyle(0, 0, 1, (style) => ({ ...style, fg: style.fg | INVERSE }));
  expect([grid.cell(0, 0), grid.cell(1, 0)]).toMatchObject([
    { chars: 'e\u0301', inverse: true },
    { chars: 'x', inverse: false },
  ]);
});
