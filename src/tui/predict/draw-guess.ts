import type { Grid, Rect } from '../../terminal/grid';
import { Row } from '../../terminal/row';
import { DIM, INVERSE, type Style, UNDERLINE } from '../../terminal/style';
import { textWidth } from '../../terminal/widths';
import type { Point } from '../layout/rect';
import type { Guess } from './predictor';

function upright(style: Style): Style {
  return { ...style, fg: style.fg & ~INVERSE };
}

/** The end of the words from `x` on. Two spaces part them from a right prompt or a box's side. */
function endOfWords(row: Row, x: number, limit: number): number {
  const isSpace = (at: number) => at >= limit || row.chars(at) === ' ';
  let end = x;
  while (end < limit && !(isSpace(end) && isSpace(end + 1))) end++;
  return end;
}

/**
 * Draws a guess over the pane that `rect` holds, and gives the caret's new column. Where a line
 * wraps is the program's affair, so the guess stops short of the edge.
 */
export function drawGuess(grid: Grid, rect: Rect, caret: Point, guess: Guess): number {
  const { x, y } = caret;
  const shown = grid.rows[y];
  if (!shown) return x;
  const edge = Math.min(rect.x + rect.cols, shown.cols);
  const row = new Row(shown.cols);
  row.copy(0, shown, 0, shown.cols);

  const start = Math.max(rect.x, x - textWidth(guess.erased));
  const blank = upright(row.style(x));
  const left = x > rect.x ? upright(row.style(x - 1)) : blank;
  const ink = { ...left, fg: left.fg | UNDERLINE };

  // Text after the caret moves along. A placeholder or a suggestion, in another colour, makes way.
  const end = endOfWords(row, x, edge);
  const last = upright(row.style(Math.max(x, end - 1)));
  const moves = last.fg === left.fg && !(last.bg & DIM);
  const tail = moves ? end - x : 0;
  let limit = end;
  while (limit < edge && row.chars(limit) === ' ') limit++;

  grid.clear({ x: start, y, cols: Math.max(end, x + 1) - start, rows: 1 }, blank);
  const next = start + grid.write(start, y, guess.typed, ink, limit - 1 - tail - start);
  grid.drawRow(next, y, tail, row, x);
  // An agent that hides the cursor draws its caret as an inverse cell.
  const drawnCaret = row.style(x).fg & ~row.style(Math.max(rect.x, x - 1)).fg & INVERSE;
  if (drawnCaret) grid.restyle(next, y, 1, (style) => ({ ...style, fg: style.fg | INVERSE }));
  return next;
}
