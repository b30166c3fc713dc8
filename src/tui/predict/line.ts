// The line being typed, as far as an echo can change it.
import type { Screen } from '../../terminal/screen';
import { clustersOf } from '../../terminal/widths';

export interface Line {
  /** The text left of the caret. */
  before: string;
  /** The number of its row, which scrolling does not change. */
  row: number;
}

/** Some input on its way to the program. What a `control` will do cannot be guessed. */
export type Stroke = { is: 'text'; text: string } | { is: 'backspace' } | { is: 'control' };

/** Agents that hide the cursor still park it on their caret. */
export function lineOf(screen: Screen): Line {
  const { x, y } = screen.cursor;
  let before = '';
  for (let column = 0; column < x; column++) before += screen.cell(column, y).chars;
  return { before, row: screen.topRow + y };
}

/** An input box moves as output goes by, so a line is known by its text, if it has any. */
export function isSameLine(a: Line, b: Line): boolean {
  return a.before === b.before && (a.row === b.row || a.before.trim() !== '');
}

/** The text left of the caret once a line editor has taken the stroke. */
export function edited(before: string, stroke: Exclude<Stroke, { is: 'control' }>): string {
  if (stroke.is === 'text') return before + stroke.text;
  return before.slice(0, before.length - (clustersOf(before).at(-1)?.chars.length ?? 0));
}
