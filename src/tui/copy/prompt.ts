import type { Grid, Rect } from '../../terminal/grid';
import { textWidth } from '../../terminal/widths';
import type { TextField } from '../dialogs/text-field';
import type { Point } from '../layout/rect';
import type { Place } from './history-text';
import type { Search } from './search';

/** The search being typed, and where to go back to if it is cancelled. */
export interface Prompt {
  field: TextField;
  up: boolean;
  before?: { top: number; cursor: Place; search?: Search };
}

/** On the last row, or on the first while the match is on the last. Gives the caret's place in the pane. */
export function drawPrompt({ field, up }: Prompt, grid: Grid, rect: Rect, match: Point): Point {
  const y = match.y === rect.rows - 1 && field.value ? 0 : rect.rows - 1;
  const label = `search ${up ? 'up' : 'down'}: `;
  const before = [...(label + field.before.slice(-rect.cols))];
  while (textWidth(before.join('')) >= rect.cols) before.shift();
  grid.clear({ ...rect, y: rect.y + y, rows: 1 });
  const x = grid.write(rect.x, rect.y + y, before.join(''));
  grid.write(rect.x + x, rect.y + y, field.after, undefined, rect.cols - x);
  return { x, y };
}
