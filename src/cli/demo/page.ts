// Draws a pretend agent's whole screen.
import { type Style, paint } from '../colour';

/** A paragraph. Its `mark` stands to the left of the first row. */
export interface Entry {
  text: string;
  style?: Style;
  mark?: string;
}

export const BLANK: Entry = { text: '' };

function rowsOf({ text, style, mark = '' }: Entry, columns: number): string[] {
  const width = Math.max(1, columns - mark.length);
  const rows = text.match(new RegExp(`.{1,${width}}(?: |$)|.{${width}}`, 'gu')) ?? [''];
  return rows.map(
    (row, at) => (at ? ' '.repeat(mark.length) : paint('cyan', mark)) + paint(style, row.trimEnd()),
  );
}

/** Shows the heading, the last entries that fit, and any input line with the cursor at its end. */
export function drawPage(heading: string, entries: Entry[], input = ''): void {
  const { columns, rows } = process.stdout;
  const room = Math.max(1, rows - 2 - Math.floor(input.length / columns));
  const body = entries.flatMap((entry) => rowsOf(entry, columns)).slice(-room);
  const page = [heading, ...body, ...Array<string>(room - body.length).fill('')];
  // Only the input line may wrap, so that it is read as one line.
  const above = page.map((row) => `\x1b[2K${row}\r\n`).join('');
  process.stdout.write(
    `\x1b[?2026h\x1b[H\x1b[?7l${above}\x1b[?7h\x1b[J${input}\x1b[?25${input ? 'h' : 'l'}\x1b[?2026l`,
  );
}
