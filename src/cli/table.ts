import { styleText } from 'node:util';
import { printableLine } from '../protocol/text';
import { print } from './output';

export type Style = Parameters<typeof styleText>[0];
export type Cell = string | { text: string; style: Style | undefined };

/** Prints aligned columns, coloured on a terminal. */
export async function printTable(headings: string[], rows: Cell[][]): Promise<void> {
  const coloured = process.stdout.isTTY && !process.env.NO_COLOR;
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
      return (coloured && style ? styleText(style, text) : text) + padding;
    });
    print(cells.join('  ').trimEnd());
  }
}
