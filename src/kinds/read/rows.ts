import { paletteColour } from '../../terminal/palette';
import type { Cell, Screen } from '../../terminal/screen';

/** ASCII, the glyphs of the agents' prompts, and box drawing. */
const NARROW = /^[ -~\u00a0›❯─-▟]*$/;

/** A row without its trailing blanks. Rows off the screen are empty. */
export function textAt(screen: Screen, y: number): string {
  return y < 0 || y >= screen.size.rows ? '' : screen.rowText(y).trimEnd();
}

/** The rows from `first` to `last`, one a line. */
export function textBetween(screen: Screen, first: number, last: number): string {
  const rows: string[] = [];
  for (let y = Math.max(0, first); y <= Math.min(last, screen.size.rows - 1); y++) {
    rows.push(textAt(screen, y));
  }
  return rows.join('\n');
}

/** The first row that passes the test, going from `from` up (-1) or down (1) to the screen's edge. */
export function findRow(
  screen: Screen,
  from: number,
  step: 1 | -1,
  test: (text: string, y: number) => boolean,
): number | undefined {
  for (let y = from; y >= 0 && y < screen.size.rows; y += step) {
    if (test(textAt(screen, y), y)) return y;
  }
  return undefined;
}

/** One cell per character in the columns `from` to `to`, the last excluded. */
export function cellsAt(screen: Screen, y: number, from = 0, to = screen.size.cols): Cell[] {
  const cells: Cell[] = [];
  const end = Math.min(to, screen.size.cols);
  for (let x = from; x < end; x++) {
    const cell = screen.cell(x, y);
    if (cell.width > 0) cells.push(cell);
  }
  return cells;
}

export function textOf(cells: Cell[]): string {
  return cells.map((cell) => cell.chars).join('');
}

export function isInk(cell: Cell): boolean {
  return cell.chars.trim() !== '';
}

/** The lowest and the highest of a colour's red, green and blue. */
function levelsOf(colour: string | number): [number, number] {
  const rgb = typeof colour === 'string' ? parseInt(colour.slice(1), 16) : paletteColour(colour);
  const levels = [rgb >> 16, (rgb >> 8) & 0xff, rgb & 0xff];
  return [Math.min(...levels), Math.max(...levels)];
}

function isMiddling({ dim, fg }: Cell, tint: number): boolean {
  if (dim || fg === null) return dim;
  const [low, high] = levelsOf(fg);
  return high - low <= tint && low >= 0x30 && high <= 0xb0;
}

/** Dim, or a pure middle grey. */
export function isFaint(cell: Cell): boolean {
  return isMiddling(cell, 0);
}

/** Faint, or a grey with a slight tint, as most placeholders are. */
export function isGrey(cell: Cell): boolean {
  return isMiddling(cell, 0x20);
}

/** Also a theme's strongly tinted grey. Alone, too loose to take as evidence that a line is empty. */
export function isMuted(cell: Cell): boolean {
  return isMiddling(cell, 0x48);
}

/** The default colour, or nearly white or black, as typed text is. */
export function hasTextColour({ dim, fg }: Cell): boolean {
  if (dim || fg === null) return !dim;
  const [low, high] = levelsOf(fg);
  return low > 0xb8 || high < 0x40;
}

/** The text left of column `x`, spaces included. */
export function textBefore(screen: Screen, x: number, y: number): string {
  const row = screen.rowText(y);
  // Cells are slow to read, and needed only where a character may not be one column wide.
  if (NARROW.test(row)) return row.padEnd(x).slice(0, x);
  let end = screen.writtenCols(y);
  while (screen.cell(end - 1, y).chars === ' ') end--;
  return end > x ? textOf(cellsAt(screen, y, 0, x)) : row + ' '.repeat(x - end);
}

export function isBlank(screen: Screen): boolean {
  return findRow(screen, 0, 1, (text) => text !== '') === undefined;
}
