import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { MAX_HISTORY_PAGE_ROWS } from '../protocol/limits';
import type { Screen } from '../terminal/screen';

/** The screen, or its last `lines` rows with scrollback, without the blank rows at the bottom. */
export async function screenText(
  screen: Screen,
  { lines, ansi }: { lines?: number; ansi?: boolean } = {},
): Promise<string> {
  let used = screen.size.rows;
  while (used > 0 && screen.rowText(used - 1).trim() === '') used--;
  const end = screen.topRow + used;
  const start = lines === undefined ? screen.topRow : end - lines;
  // From the bottom up: the screen can change during a pause, and scrollback only loses its top.
  const pages: string[][] = [];
  for (let to = end; to > Math.max(start, screen.firstRow); to -= MAX_HISTORY_PAGE_ROWS) {
    const from = Math.max(start, screen.firstRow, to - MAX_HISTORY_PAGE_ROWS);
    pages.unshift(
      ansi
        ? screen.history(from, to - from).map((row) => row.ansi)
        : screen.lines(from, to - from).map((line) => line.trimEnd()),
    );
    if (from > start) await yieldToOthers();
  }
  return pages.flat().join('\n');
}

/** Those of the rows asked for that exist. Without `from`, the newest. */
export function historyPage(screen: Screen, range: { from?: number; count: number }) {
  const [first, end] = [screen.firstRow, screen.topRow + screen.size.rows];
  const asked = range.from ?? end - range.count;
  const from = Math.min(Math.max(asked, first), end);
  const count = Math.max(0, Math.min(asked + range.count, end) - from);
  return { first, end, from, cols: screen.size.cols, rows: screen.history(from, count) };
}
