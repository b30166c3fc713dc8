import type { Size } from '../protocol/agent';
import { type Cell, CELL_WORDS, Row } from './row';
import { PLAIN, PROTECTED, type Style } from './style';
import { clustersOf } from './widths';

export interface Rect extends Size {
  x: number;
  y: number;
}

/** The rows from `top` up to `bottom` have moved up. */
export interface Scroll {
  top: number;
  bottom: number;
  count: number;
}

/**
 * A frame being composed. Whatever is drawn is clipped to the grid, and a wide character that is
 * cut in half becomes a blank.
 */
export class Grid {
  readonly rows: readonly Row[];
  /** Which rows have been drawn on since a `Display` last showed this grid. */
  readonly touched: Uint8Array;
  /** Where something scrolled in that time. A `Display` may do the same. */
  readonly scrolls = new Map<string, Scroll>();

  constructor(readonly size: Size) {
    this.rows = Array.from({ length: size.rows }, () => new Row(size.cols));
    this.touched = new Uint8Array(size.rows).fill(1);
  }

  get bounds(): Rect {
    return { x: 0, y: 0, ...this.size };
  }

  clear(rect = this.bounds, style = PLAIN): void {
    for (let y = rect.y; y < rect.y + rect.rows; y++) {
      this.draw(rect.x, y, rect.cols, (row, from, to) => row.erase(from, to, style));
    }
  }

  /** Writes one line of text, at most `maxWidth` cells of it. Returns the cells that it took. */
  write(x: number, y: number, text: string, style = PLAIN, maxWidth = Infinity): number {
    let taken = 0;
    const clusters = clustersOf(text).filter(({ width }) => (taken += width) <= maxWidth);
    taken = clusters.reduce((sum, { width }) => sum + width, 0);
    this.draw(x, y, taken, (row, from, to) => {
      let at = x;
      for (const { chars, width } of clusters) {
        if (at >= from && at + width <= to) row.put(at, chars, width, style);
        else row.erase(Math.max(at, from), Math.min(at + width, to), style);
        at += width;
      }
    });
    return taken;
  }

  /** Changes the style of `cols` cells and keeps their text, as a selection does. */
  restyle(x: number, y: number, cols: number, change: (style: Style) => Style): void {
    this.draw(x, y, cols, (row, from, to) => {
      for (let at = from; at < to; at++) row.set(at, row.content(at), change(row.style(at)));
    });
  }

  /** Draws `cols` cells of `source` from its column `sourceX`, and blanks where it has none. */
  drawRow(x: number, y: number, cols: number, source: Row, sourceX = 0): void {
    this.draw(x, y, cols, (row, from, to) => {
      const start = sourceX + from - x;
      const count = Math.max(0, Math.min(to - from, source.cols - start));
      row.copy(from, source, start, count);
      row.erase(from + count, to);
      const { words } = row;
      // Protection from erasing is the program's affair, and must not reach the person's terminal.
      for (let at = from * CELL_WORDS + 2; at < to * CELL_WORDS; at += CELL_WORDS) {
        words[at] = (words[at] ?? 0) & ~PROTECTED;
      }
      if (count > 0 && row.width(from) === 0) row.erase(from, from + 1, row.style(from));
      if (count > 0 && row.width(from + count - 1) === 2) {
        row.erase(from + count - 1, from + count, row.style(from + count - 1));
      }
    });
  }

  /** Copies a rectangle of another grid to the same place in this one. */
  copy(source: Grid, rect = source.bounds): void {
    for (let y = rect.y; y < rect.y + rect.rows; y++) {
      const row = source.rows[y];
      if (row) this.drawRow(rect.x, y, rect.cols, row, rect.x);
    }
  }

  /** Panes side by side often scroll alike, which counts once. */
  noteScroll(scroll: Scroll): void {
    this.scrolls.set(`${scroll.top},${scroll.bottom},${scroll.count}`, scroll);
  }

  cell(x: number, y: number): Cell | undefined {
    return x >= 0 && x < this.size.cols ? this.rows[y]?.cell(x) : undefined;
  }

  rowText(y: number): string {
    return this.rows[y]?.text().trimEnd() ?? '';
  }

  private draw(
    x: number,
    y: number,
    cols: number,
    fill: (row: Row, from: number, to: number) => void,
  ): void {
    const row = this.rows[y];
    const from = Math.max(x, 0);
    const to = Math.min(x + cols, this.size.cols);
    if (!row || from >= to) return;
    fill(row, from, to);
    row.mend(from);
    row.mend(to);
    this.touched[y] = 1;
  }
}
