import { printableLine } from '../protocol/text';
import { paint, type Style } from './colour';
import { print } from './output';

export type Cell = string | { text: string; style: Style | undefined };

const GAP = '  ';
/** Where room is short, the last column keeps this much before the others are cut. */
const LAST_COLUMN_MIN = 16;
const COLUMN_MIN = 12;
/** Each takes one cell. The width tables take longer to load than all the rest of `ls`. */
const NARROW = /^[ -~…×■□▲▸○◌●✓✗]*$/;

/**
 * Prints aligned columns, coloured on a terminal, and cut to `cols` if that is given. A row that is
 * only text is a title, and has a line to itself.
 */
export async function printTable(
  headings: string[],
  rows: (Cell[] | string)[],
  cols = Infinity,
): Promise<void> {
  const bold = (text: string): Cell => ({ text, style: 'bold' });
  const table = [headings.map(bold), ...rows].map((row) =>
    (typeof row === 'string' ? [bold(row)] : row).map((cell) => {
      const { text, style } = typeof cell === 'string' ? { text: cell, style: undefined } : cell;
      return { text: printableLine(text), style };
    }),
  );
  const narrow = table.flat().every(({ text }) => NARROW.test(text));
  const widthOf = narrow ? (text: string) => text.length : (await import('string-width')).default;
  const inColumns = table.filter((row) => row.length > 1);
  const widths = fitted(
    headings.map((_, x) => Math.max(...inColumns.map((row) => widthOf(row[x]?.text ?? '')))),
    cols,
  );
  for (const row of table) {
    let room = cols;
    const cells = row.map(({ text, style }, x) => {
      const width = Math.max(0, Math.min(room, row.length > 1 ? (widths[x] ?? 0) : widthOf(text)));
      const shown = cut(text, width, widthOf);
      room -= width + GAP.length;
      return (shown && paint(style, shown)) + ' '.repeat(width - widthOf(shown));
    });
    print(cells.join(GAP).trimEnd());
  }
}

/** Narrows the widest columns, until the last has some room. */
function fitted(wanted: number[], cols: number): number[] {
  const widths = wanted.slice(0, -1);
  const last = wanted.at(-1) ?? 0;
  const room = () => widths.reduce((left, width) => left - width - GAP.length, cols);
  for (
    let widest;
    room() < Math.min(last, LAST_COLUMN_MIN) && (widest = Math.max(...widths)) > COLUMN_MIN;
  )
    widths[widths.indexOf(widest)] = widest - 1;
  return [...widths, last];
}

function cut(text: string, width: number, widthOf: (text: string) => number): string {
  if (widthOf(text) <= width) return text;
  let kept = '';
  for (const char of text) {
    if (widthOf(kept + char) >= width) break;
    kept += char;
  }
  return width > 0 ? `${kept}…` : '';
}
