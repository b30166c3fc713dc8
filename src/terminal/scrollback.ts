import { PackedPage, PAGE_ROWS } from './packed-page';
import { Row } from './row';

/** How far back the start of a line is looked for. A longer line may get one short row in a resize. */
const MAX_LINE_ROWS = 200;

/** The newest rows that have left the top of a screen, numbered from the first that ever did. */
export class Scrollback {
  first = 0;
  end = 0;
  private pages: PackedPage[] = [];
  /** The number of the first row of `pages[0]`. */
  private base = 0;

  constructor(readonly limit: number) {}

  push(row: Row): void {
    const number = this.grow();
    this.pageOf(number).pack(this.slotOf(number), row);
  }

  pushAscii(cells: Uint32Array, length: number, wrapped: boolean): void {
    const number = this.grow();
    this.pageOf(number).packAscii(this.slotOf(number), cells, length, wrapped);
  }

  read(number: number, into: Row): Row {
    return this.pageOf(number).unpack(this.slotOf(number), into);
  }

  isWrapped(number: number): boolean {
    return this.pageOf(number).isWrapped(this.slotOf(number));
  }

  /** Removes and returns the newest rows: `count` of them, and back to the start of their line. */
  takeNewest(count: number, cols: number): Row[] {
    let from = Math.max(this.first, this.end - count);
    const earliest = Math.max(this.first, from - MAX_LINE_ROWS);
    while (from > earliest && this.isWrapped(from)) from--;
    const rows = Array.from({ length: this.end - from }, (_, i) =>
      this.read(from + i, new Row(cols)),
    );
    this.end = from;
    return rows;
  }

  clear(): void {
    this.first = this.base = this.end;
    this.pages = [];
  }

  /** Breaks the same lines at `cols`. No row is now wider than `widest`. */
  rewrap(widest: number, cols: number): void {
    const old = Object.assign(new Scrollback(this.limit), this);
    this.end = this.first;
    this.clear();
    const source = new Row(widest);
    const row = new Row(cols);
    const breakRow = (wrapped: boolean) => {
      this.push(row);
      row.length = 0;
      row.wrapped = wrapped;
    };
    for (let number = old.first; number < old.end; number++) {
      old.read(number, source);
      if (number === old.first) row.wrapped = source.wrapped;
      else if (!source.wrapped) breakRow(false);
      const endsLine = number + 1 < old.end && !old.isWrapped(number + 1);
      for (let x = 0; x < source.length;) {
        if (x > 0 || row.length === cols) breakRow(true);
        let count = Math.min(source.length - x, cols - row.length);
        if (source.width(x + count - 1) === 2) count--;
        if (count === 0) {
          breakRow(true);
          continue;
        }
        row.copy(row.length, source, x, count);
        row.length += count;
        x += count;
        // Blanks that only carry a background are not worth a row of their own.
        if (endsLine && x >= source.textEnd()) break;
      }
    }
    if (old.end > old.first) this.push(row);
  }

  /** Returns the number of a new last row. A full scrollback reuses its oldest page for it. */
  private grow(): number {
    if (this.end - this.base === this.pages.length * PAGE_ROWS) {
      const expired = this.first - this.base >= PAGE_ROWS ? this.pages.shift() : undefined;
      if (expired) this.base += PAGE_ROWS;
      this.pages.push(expired ?? new PackedPage());
    }
    if (this.end - this.first === this.limit) this.first++;
    return this.end++;
  }

  private pageOf(number: number): PackedPage {
    const page = this.pages[Math.floor((number - this.base) / PAGE_ROWS)];
    if (!page) throw new RangeError(`row ${number} is not in the scrollback`);
    return page;
  }

  private slotOf(number: number): number {
    return (number - this.base) % PAGE_ROWS;
  }
}
