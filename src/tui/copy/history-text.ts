import type { HistoryRow } from '../../terminal/screen';
import { clustersOf } from '../../terminal/widths';

/** A cell, by the number of its row. */
export interface Place {
  row: number;
  col: number;
}

/** Characters of the text, up to but not including `end`. */
export interface Span {
  start: number;
  end: number;
}

/** The styles and links of a history row, and any other control character. */
const NOT_TEXT = /\x1b\[[\d;:"]*[mq]|\x1b\][^\x1b]*\x1b\\|\p{Cc}/gu;

/** Rows as one string, in which a wrapped line is whole, and the way between its offsets and cells. */
export class HistoryText {
  readonly all: string;
  private readonly rows: string[];
  private readonly starts: number[] = [];

  /** `from` is the number of the first of `rows`. */
  constructor(
    rows: HistoryRow[],
    private readonly from: number,
  ) {
    const pieces: string[] = [];
    let length = 0;
    this.rows = rows.map(({ ansi }, i) => {
      const continued = rows[i + 1]?.wrapped;
      const text = ansi.replace(NOT_TEXT, '');
      const row = continued ? text : text.trimEnd();
      this.starts.push(length);
      pieces.push(continued ? row : `${row}\n`);
      length += row.length + (continued ? 0 : 1);
      return row;
    });
    this.all = pieces.join('');
  }

  /** The cluster in a cell. Past the end of a row it is the empty span there. */
  spanAt({ row, col }: Place): Span {
    let start = this.starts[row - this.from] ?? this.all.length;
    let right = 0;
    for (const { chars, width } of clustersOf(this.rows[row - this.from] ?? '')) {
      right += width;
      if (right > col) return { start, end: start + chars.length };
      start += chars.length;
    }
    return { start, end: start };
  }

  /** The first cell of the cluster that holds an offset. */
  placeOf(offset: number): Place {
    const index = Math.max(0, countWhile(this.starts, (start) => start <= offset) - 1);
    let end = this.starts[index] ?? 0;
    let col = 0;
    for (const { chars, width } of clustersOf(this.rows[index] ?? '')) {
      end += chars.length;
      if (end > offset) break;
      col += width;
    }
    return { row: this.from + index, col };
  }

  rowSpan(row: number): Span {
    const start = this.starts[row - this.from] ?? this.all.length;
    return { start, end: start + (this.rows[row - this.from]?.length ?? 0) };
  }

  /** The whole line that holds an offset, without its line feed. */
  lineAt(offset: number): Span {
    const start = offset > 0 ? this.all.lastIndexOf('\n', offset - 1) + 1 : 0;
    return { start, end: Math.max(start, this.all.indexOf('\n', offset)) };
  }

  slice({ start, end }: Span): string {
    return this.all.slice(start, end);
  }
}

/** How many of the first items pass a test that no item passes after one has failed it. */
export function countWhile<T>(items: readonly T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** As in vi: a run of letters or a run of punctuation, and with a capital key anything but blanks. */
export const WORD = /[\p{L}\p{M}\p{N}_]+|[^\s\p{L}\p{M}\p{N}_]+/gu;
export const BIG_WORD = /\S+/gu;
/** What a double click takes: a path or an address whole, without the punctuation around it. */
export const CLICKED_WORD =
  /[^\s"'`()<>[\]{}|,;\u2500-\u257f]*[^\s"'`()<>[\]{}|,;\u2500-\u257f.:!?]/gu;

/** A motion looks this far, so that a key is as quick in a line of megabytes. */
const REACH = 4096;

/** The words near an offset, in order. */
export function wordsAround(text: string, offset: number, pattern: RegExp): Span[] {
  const base = Math.max(0, offset - REACH);
  return Array.from(text.slice(base, offset + REACH).matchAll(pattern), ({ index, 0: word }) => ({
    start: base + index,
    end: base + index + word.length,
  }));
}
