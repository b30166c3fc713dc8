import type { Cell, Screen } from '../../terminal/screen';
import type { Draft, RowRange } from './reading';
import { cellsAt, isInk, textAt, textBefore } from './rows';

/** The rectangle in which an agent draws its draft. `right` is the first column that it never uses. */
export interface TextArea extends RowRange {
  left: number;
  right: number;
  /** Where the program draws a caret of its own, and leaves the cursor elsewhere. */
  caret?: { x: number; y: number };
}

/** How the agents stand in for a long paste or an image. */
export const COLLAPSED = /\[(Pasted|[pP]aste #|Image|\.\.\.Truncated)\b/;
/** The agents' own limits differ; none scrolls a draft that is shorter than this. */
const SHORTEST_SCROLL = 6;
/** A scroll bar or a margin may take this much of the width. */
const WIDTH_DOUBT = 2;
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu;

export const widthOf = (text: string) => Array.from(text.replace(WIDE, '..')).length;

export function isAtStart({ cursor }: Screen, area: TextArea): boolean {
  const { x, y } = area.caret ?? cursor;
  return y === area.first && x === area.left;
}

/** The cells of the area that show something. */
export function inkIn(screen: Screen, area: TextArea): Cell[] {
  const cells: Cell[] = [];
  for (let y = area.first; y <= area.last; y++) {
    cells.push(...cellsAt(screen, y, area.left, area.right).filter(isInk));
  }
  return cells;
}

/** Trailing spaces show only where the caret stands after them. */
function rowOf(
  screen: Screen,
  { left, right, caret = screen.cursor }: TextArea,
  y: number,
): string {
  const whole = textAt(screen, y);
  const fits = widthOf(whole) <= right;
  const text = (fits ? whole : textBefore(screen, right, y).trimEnd()).slice(left);
  if (y !== caret.y) return text;
  const toCaret = textBefore(screen, caret.x, y).slice(left);
  return toCaret.length > text.length ? toCaret : text;
}

/** What stood between two rows. A word that would have fitted on the upper one follows a newline. */
function breakBetween(upper: string, lower: string, width: number): '\n' | ' ' | '' {
  const word = /^\S*/.exec(lower)?.[0] ?? '';
  if (word === '' || upper === '' || widthOf(upper) + 1 + widthOf(word) < width - WIDTH_DOUBT)
    return '\n';
  const cutWord = `${/\S*$/.exec(upper)?.[0] ?? ''}${word}`;
  return widthOf(upper) >= width - 1 && widthOf(cutWord) >= width ? '' : ' ';
}

/** The agents wrap words themselves, so a wrap and a newline look alike: a guess is not complete. */
export function draftIn(screen: Screen, area: TextArea): Draft {
  let upper = rowOf(screen, area, area.first);
  let text = upper;
  const height = area.last - area.first + 1;
  let complete = height < Math.max(2, Math.min(SHORTEST_SCROLL, screen.size.rows / 4));
  for (let y = area.first + 1; y <= area.last; y++) {
    const lower = rowOf(screen, area, y);
    const joint = breakBetween(upper, lower, area.right - area.left);
    complete &&= joint === '\n';
    text += joint + lower;
    upper = lower;
  }
  return { text, complete: complete && !COLLAPSED.test(text) };
}

/** For an agent that shows a placeholder whenever nothing at all is typed. */
export function atLeastASpace(draft: Draft): Draft {
  return draft.text === '' ? { text: ' ', complete: false } : draft;
}

/** An agent's shell mode hides the `!` that opened it. */
export function inShellMode(draft: Draft): Draft {
  return { ...draft, text: `!${draft.text}` };
}
