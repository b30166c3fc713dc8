// What a dialog asks, and the keys that take each of its choices. Where the screen leaves any doubt
// about a choice or its place in the list, there are no choices: a wrong one approves a command.
import type { Screen } from '../../terminal/screen';
import type { Dialog } from './reading';
import { cellsAt, findRow, isInk, textAt, textBefore } from './rows';

/** A frame's sides, and a scroll bar. */
const SIDES = /^[\s│┃]+|[\s│┃█▄▀]+$/g;
const ONLY_LINES = /^[\s─-╿▔]*$/;
const NUMBERED = /^([\s│┃]*)([❯›>●] )?(\d+)\. +(?=\S)/;
const POINTED = /^([\s│┃]*[❯›>●] )\S/;
/** A frame and its padding may take this much of the width. */
const MARGIN = 4;

export interface DialogStyle {
  /** The row above the dialog's text, such as its frame. */
  top: Pick<RegExp, 'test'>;
  /** The current choice has only a colour, and no pointer. */
  unpointed?: boolean;
  /** A digit only moves the pointer, or does nothing. */
  needsEnter?: boolean;
  /** The program keeps its cursor on the caret even while it hides it. */
  parksCursor?: boolean;
  /** The first column that is not the dialog's, where something is drawn beside it. */
  right?: number;
}

interface NumberedRow {
  y: number;
  number: number;
  pointed: boolean;
  /** The columns of the dot after its number, and of its label. */
  dot: number;
  column: number;
}

/** The rows of a screen, as far as a dialog's width goes. */
export class DialogRows {
  readonly rows: string[];
  private readonly width: number;

  constructor(
    screen: Screen,
    private readonly style: DialogStyle,
  ) {
    const { right } = style;
    this.width = right ?? screen.size.cols;
    this.rows = Array.from({ length: screen.size.rows }, (_, y) =>
      right === undefined ? textAt(screen, y) : textBefore(screen, right, y).trimEnd(),
    );
  }

  /** From the dialog's top to just above row `end`, without frames and blank rows. */
  textAbove(end: number): string {
    const above = this.rows.slice(0, end);
    return above
      .slice(above.findLastIndex((row) => this.style.top.test(row)) + 1)
      .map((row) => row.replace(SIDES, ''))
      .filter((row) => !ONLY_LINES.test(row))
      .join('\n');
  }

  from(column: number, y: number): string {
    return (this.rows[y] ?? '').slice(column).replace(SIDES, '');
  }

  /** What a row holds from `column` on, if it has nothing but a frame before that. */
  indented(column: number, y: number): string {
    return /^[\s│┃]*$/.test(this.rows[y]?.slice(0, column) ?? '') ? this.from(column, y) : '';
  }

  /** Row `y` starts with a word that would not have fitted on the row above. */
  carriesOn(column: number, y: number): boolean {
    const word = this.indented(column, y).search(/\s|$/);
    return word > 0 && column + this.from(column, y - 1).length + 1 + word > this.width - MARGIN;
  }

  /** The rows under a label either carry it on or describe it. */
  label(column: number, y: number): string {
    const text = this.from(column, y);
    return this.carriesOn(column, y + 1) ? `${text} ${this.label(column, y + 1)}` : text;
  }
}

/** The lowest list that counts down to 1 in one column. Lists above it are part of some text. */
function numberedRows(rows: string[]): NumberedRow[] {
  const found: NumberedRow[] = [];
  for (let y = rows.length - 1; y >= 0 && found[0]?.number !== 1; y--) {
    const [start, margin = '', pointer = '', digits] = NUMBERED.exec(rows[y] ?? '') ?? [];
    if (!start) continue;
    const dot = margin.length + pointer.length + (digits?.length ?? 0);
    const row = { y, dot, column: start.length, number: Number(digits), pointed: pointer !== '' };
    const [below] = found;
    // A label that quotes a command may go on with a list of its own.
    if (below && dot > below.column) continue;
    // Copilot takes a column of the margin for a label that wraps.
    if (below && (Math.abs(dot - below.dot) > 1 || row.number !== below.number - 1)) return [];
    found.unshift(row);
  }
  return found[0]?.number === 1 ? found : [];
}

/** A list such as `❯ 1. Yes`, in which a digit takes its choice. */
export function numberedDialog(screen: Screen, style: DialogStyle): Dialog | undefined {
  const dialog = new DialogRows(screen, style);
  const rows = numberedRows(dialog.rows);
  const [first] = rows;
  if (!first || rows.filter((row) => row.pointed).length !== (style.unpointed ? 0 : 1))
    return undefined;
  const text = dialog.textAbove(first.y);
  const { x, y, visible } = screen.cursor;
  // In a field for one's own words, a digit is text.
  if ((visible || style.parksCursor) && y >= first.y && x >= first.column)
    return { text, choices: [] };
  const labels = rows.map((row) => dialog.label(row.column, row.y));
  const current = rows.findIndex((row) => row.pointed);
  const choices = style.needsEnter
    ? byArrows(labels, current, 'Up', 'Down')
    : labels.slice(0, 9).map((label, index) => ({ label, keys: [String(index + 1)] }));
  return { text, choices };
}

/** Arrows from the current choice to each of the others, and then Enter. */
function byArrows(labels: string[], current: number, back: string, on: string): Dialog['choices'] {
  return labels.map((label, index) => ({
    label,
    keys: [...Array<string>(Math.abs(index - current)).fill(index < current ? back : on), 'Enter'],
  }));
}

/** A list without numbers between two blank rows, whose pointer is on row `y`. */
export function pointedDialog(screen: Screen, y: number, style: DialogStyle): Dialog | undefined {
  const column = POINTED.exec(textAt(screen, y))?.[1]?.length;
  if (column === undefined || NUMBERED.test(textAt(screen, y))) return undefined;
  const dialog = new DialogRows(screen, style);
  const isOutside = (_: string, row: number) => !dialog.indented(column, row);
  const first = (findRow(screen, y - 1, -1, isOutside) ?? -1) + 1;
  const end = findRow(screen, y + 1, 1, isOutside) ?? screen.size.rows;
  const rows = Array.from({ length: end - first }, (_, index) => first + index);
  const isChoice = (row: number) =>
    dialog.rows[row]?.[column] !== ' ' && (row === first || !dialog.carriesOn(column, row));
  const isWhole = first > 0 && end < screen.size.rows && rows.every(isChoice);
  const labels = isWhole ? rows.map((row) => dialog.from(column, row)) : [];
  return { text: dialog.textAbove(first), choices: byArrows(labels, y - first, 'Up', 'Down') };
}

/**
 * Buttons side by side on row `y`, from column `left` on, of which one has a background of its own.
 * The hints that follow them name keys, which are in lower case.
 */
export function buttonsAt(screen: Screen, y: number, left: number): Dialog['choices'] {
  const cells = cellsAt(screen, y, left);
  const panel = cells[0];
  if (!panel || isInk(panel)) return [];
  // One character a cell, so that a place in the text is a place among the cells.
  const row = cells.map(({ chars }) => chars[0] ?? ' ').join('');
  const groups = [...row.matchAll(/\S+( \S+)*/g)];
  const hints = groups.findIndex(([text]) => !/^\p{Lu}/u.test(text));
  const buttons = hints < 0 ? groups : groups.slice(0, hints);
  // Where all have one, that of the current button is the colour of the bar beside the panel.
  const colours = buttons.map(({ index }) => cells[index]?.bg);
  const bar = screen.cell(left - 1, y).fg;
  const lit = colours.map((bg) => (colours.includes(panel.bg) ? bg !== panel.bg : bg === bar));
  if (buttons.length < 2 || lit.filter(Boolean).length !== 1) return [];
  return byArrows(
    buttons.map(([label]) => label),
    lit.indexOf(true),
    'Left',
    'Right',
  );
}
