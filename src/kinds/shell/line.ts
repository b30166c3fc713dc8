import type { Screen } from '../../terminal/screen';
import { textBefore } from '../read/rows';

/** No prompt is longer, and a flood without newlines must stay cheap. */
const MAX_PROMPT_ROWS = 6;

/** One line as the terminal wrapped it, without trailing blanks. */
export interface Line {
  first: number;
  last: number;
  text: string;
  /** Where the cursor is, if in this line. It may be past the end of `text`. */
  caret: number | null;
}

/** A wide character that doesn't fit leaves the last cell of its row unused. */
function wrappedRow(screen: Screen, y: number): string {
  const { cols } = screen.size;
  return textBefore(screen, Math.max(cols - 1, screen.writtenCols(y)), y);
}

/** Once a row is full the cursor stays in its last cell, although the caret is after it. */
function textBeforeCaret(screen: Screen): string {
  const { x, y } = screen.cursor;
  const { cols } = screen.size;
  const full = x === cols - 1 && screen.writtenCols(y) === cols && !screen.isWrapped(y + 1);
  return textBefore(screen, full ? cols : x, y);
}

/** Stops early at the row that makes the text `enough` characters long. */
export function lineFrom(screen: Screen, first: number, enough = Infinity): Line {
  const { y } = screen.cursor;
  let text = '';
  let caret: number | null = null;
  for (let last = first; ; last++) {
    if (last === y) caret = text.length + textBeforeCaret(screen).length;
    if (text.length >= enough || !screen.isWrapped(last + 1))
      return { first, last, text: text + screen.rowText(last), caret };
    text += wrappedRow(screen, last);
  }
}

/** The text that leads up to the cursor, and the number of the row on which it starts. */
export interface Lead {
  row: number;
  text: string;
}

/** Follows wrapped rows upward, but not past the row numbered `from`. */
export function leadToCursor(screen: Screen, from?: number): Lead {
  const { y } = screen.cursor;
  let text = textBeforeCaret(screen);
  let first = y;
  while (y - first < MAX_PROMPT_ROWS && screen.topRow + first !== from && screen.isWrapped(first)) {
    text = wrappedRow(screen, --first) + text;
  }
  return { row: screen.topRow + first, text };
}
