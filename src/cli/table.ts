import { printableLine } from '../protocol/text';
import { paint, type Style } from './colour';
import { print } from './output';

export type Cell = string | { text: string; style: Style | undefined };

/** Prints aligned columns, coloured on a terminal. */
export async function printTable(headings: string[], rows: Cell[][]): Promise<void> {
  const table = [headings.map((text): Cell => ({ text, style: 'bold' })), ...rows].map((row) =>
    row.map((cell) => {
      const { text, style } = typeof cell === 'string' ? { text: cell, style: undefined } : cell;
      return { text: printableLine(text), style };
    }),
  );
  // The width tables take longer to load than all the rest of `ls`.
  const ascii = table.flat().every(({ text }) => /^[ -~]*$/.test(text));
  const widthOf = ascii ? (text: string) => text.length : (await import('string-width')).default;
  const widths = headings.map((_, x) =>
    Math.max(...table.map((row) => widthOf(row[x]?.text ?? ''))),
  );
  for (const row of table) {
    const cells = row.map(({ text, style }, x) => {
      const padding = ' '.repeat((widths[x] ?? 0) - widthOf(text));
      return paint(style, text) + padding;
    });
    print(cells.join('  ').trimEnd());
  }
}
