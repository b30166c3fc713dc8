// The ways in which programs draw an input line. Each finder gives the place of one that has the
// keyboard. Old prompts and answers can look the same, so each starts from the cursor.
import type { Screen } from '../../terminal/screen';
import { search, type Pattern } from '../pattern';
import type { RowRange } from './reading';
import { cellsAt, findRow, textAt, textBefore } from './rows';
import { widthOf, type TextArea } from './text-area';

export interface FinderOptions {
  /** What the first row starts with. The text starts where the match ends. */
  prompt?: Pattern;
  /** What the further rows start with. */
  continuation?: Pattern;
  /** The program hides the cursor, but keeps it on the caret. */
  hiddenCursor?: boolean;
  /** A panel may stand left of the input line, with a `│` between them. */
  sidebar?: boolean;
}

export interface InputArea extends TextArea {
  /** Its rows and those of its frame. */
  frame: RowRange;
  /** The start of the draft is out of view. */
  scrolled?: boolean;
}

type Finder = (screen: Screen, options: FinderOptions) => InputArea | undefined;

/** A line, a row of half blocks, or the top or bottom of a box. A label may interrupt it. */
const EDGE = /^ *(──|━━|[╻╹]?(▄▄|▀▀)|[╭╰┌└]─)/;
const SIDE = /[│┃║]$/;
/** From the bottom of a box to the cursor under it: a footer, or a menu. */
const MAX_FOOTER_ROWS = 16;

/** The column after the shortest start of the row that matches, so that a draft is never part of it. */
export function promptEnd(prompt: Pattern | undefined, text: string): number | undefined {
  if (prompt === undefined) return 0;
  const starts = Array.from({ length: text.length }, (_, end) => text.slice(0, end + 1));
  const found = search(prompt, starts);
  if (!found) return undefined;
  const end = found.index + 1;
  return text[end] === ' ' && text[end - 1] !== ' ' ? end + 1 : end;
}

/** No prompt that stands in a frame is longer, margin aside. */
const MAX_PROMPT_COLS = 24;

/** A row from column `from` on, without its trailing blanks. */
function textFrom(screen: Screen, from: number, y: number): string {
  return textAt(screen, y).slice(from && textBefore(screen, from, y).length);
}

function textColumn(screen: Screen, prompt: Pattern | undefined, y: number, from = 0) {
  const row = textFrom(screen, from, y);
  const length = Math.max(0, row.search(/\S/)) + MAX_PROMPT_COLS;
  const text = row.padEnd(length).slice(0, length);
  const end = promptEnd(prompt, text);
  return end === undefined ? undefined : from + widthOf(text.slice(0, end));
}

/** Where an edge starts and ends, and its colour. A line that a draft holds differs in one of them. */
function edgeAt(screen: Screen, y: number, from: number) {
  const text = textFrom(screen, from, y);
  if (!EDGE.test(text)) return undefined;
  const left = from + text.search(/\S/);
  return { left, right: from + widthOf(text), colour: screen.cell(left, y).fg };
}

/** The rows between the edge on row `bottom` and the nearest one like it above row `above`. */
function between(
  screen: Screen,
  prompt: Pattern | undefined,
  above: number,
  bottom: number,
  from = 0,
) {
  const lower = edgeAt(screen, bottom, from);
  if (!lower) return undefined;
  const top = findRow(screen, above - 1, -1, (_, y) => {
    const upper = edgeAt(screen, y, from);
    return (
      upper?.left === lower.left && upper.right === lower.right && upper.colour === lower.colour
    );
  });
  if (top === undefined) return undefined;
  const left = textColumn(screen, prompt, top + 1, from);
  if (left === undefined) return undefined;
  const hasSide = SIDE.test(textAt(screen, top + 1)) && /[╯┘]$/.test(textAt(screen, bottom));
  return {
    ...{ first: top + 1, last: bottom - 1, frame: { first: top, last: bottom } },
    ...{ left: Math.max(left, lower.left), right: lower.right - (hasSide ? 2 : 0) },
  };
}

/** The rows between two edges, with the cursor among them. */
const rules: Finder = (screen, { prompt, hiddenCursor, sidebar }) => {
  const { x, y, visible } = screen.cursor;
  if (!visible && !hiddenCursor) return undefined;
  const lead = sidebar ? textBefore(screen, x, y) : '';
  const divider = widthOf(lead.slice(0, lead.indexOf('│') + 1));
  // One that is part of a draft does not run on into the next row.
  const from = divider > 0 && screen.cell(divider - 1, y + 1).chars === '│' ? divider : 0;
  for (let bottom = y + 1; bottom < screen.size.rows; bottom++) {
    const area = between(screen, prompt, y, bottom, from);
    if (area) return x >= area.left && x <= area.right ? area : undefined;
  }
  return undefined;
};

/** A row that starts with the prompt, and those under it that start with the continuation. */
const gutter: Finder = (screen, { prompt, continuation, hiddenCursor }) => {
  const { x, y, visible } = screen.cursor;
  if (!visible && !hiddenCursor) return undefined;
  const isOutside = (_: string, row: number) =>
    continuation === undefined || textColumn(screen, continuation, row) === undefined;
  const above = findRow(screen, y, -1, isOutside) ?? -1;
  const start = textColumn(screen, prompt, above);
  // A tall draft scrolls its prompt away.
  const scrolled = start === undefined && above < y;
  const first = scrolled ? above + 1 : above;
  const left = scrolled ? textColumn(screen, continuation, y) : start;
  if (left === undefined || x < left) return undefined;
  const end = findRow(screen, y + 1, 1, isOutside) ?? screen.size.rows;
  // The area may have more rows than the draft has.
  const last = findRow(screen, end - 1, -1, (text, row) => row <= y || text.length > left) ?? y;
  const frame = { first, last: end - 1 };
  return { first, last, left, right: screen.size.cols, frame, scrolled };
};

/** The last box, for a program that draws a caret of its own and leaves the cursor below it all. */
const box: Finder = (screen, { prompt }) => {
  const { y, visible } = screen.cursor;
  const bottom = findRow(screen, y, -1, (text) => /^ *[╰└]─/.test(text));
  if (visible || bottom === undefined || y - bottom > MAX_FOOTER_ROWS) return undefined;
  const area = between(screen, prompt, bottom - 1, bottom);
  if (!area) return undefined;
  for (let row = area.first; row <= area.last; row++) {
    const at = cellsAt(screen, row, area.left, area.right).findIndex((cell) => cell.inverse);
    if (at >= 0) return { ...area, caret: { x: columnOf(screen, area.left, row, at), y: row } };
  }
  return { ...area, caret: { x: area.left, y: area.first } };
};

function columnOf(screen: Screen, left: number, y: number, index: number): number {
  return cellsAt(screen, y, left)
    .slice(0, index)
    .reduce((x, cell) => x + cell.width, left);
}

export const FINDERS = { rules, gutter, box };
