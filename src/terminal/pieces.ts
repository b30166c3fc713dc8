import { PackedPage, PAGE_ROWS } from './packed-page';
import type { Row } from './row';

/** A queue of packed rows, each called a piece and numbered from the first that was ever added. */
export class Pieces {
  first = 0;
  end = 0;
  private pages: PackedPage[] = [];
  /** The number of the first piece of `pages[0]`, a multiple of `PAGE_ROWS`. */
  private base = 0;

  /** The page of a piece. Its slot there is `number % PAGE_ROWS`. */
  page(number: number): PackedPage {
    const page = this.pages[Math.floor((number - this.base) / PAGE_ROWS)];
    if (!page) throw new RangeError(`piece ${number} is not in the scrollback`);
    return page;
  }

  /** Returns the number of a new last piece. The oldest page is reused for it, if it has expired. */
  add(): number {
    if (this.end - this.base === this.pages.length * PAGE_ROWS) {
      const expired = this.first - this.base >= PAGE_ROWS ? this.pages.shift() : undefined;
      if (expired) this.base += PAGE_ROWS;
      this.pages.push(expired ?? new PackedPage());
    }
    return this.end++;
  }

  /** Whether there is such a piece, and it continues the one before. */
  isWrapped(number: number): boolean {
    return number < this.end && this.page(number).isWrapped(number % PAGE_ROWS);
  }

  length(number: number): number {
    return this.page(number).length(number % PAGE_ROWS);
  }

  read(number: number, into: Row): Row {
    return this.page(number).unpack(number % PAGE_ROWS, into);
  }

  /** Two parts for each page, from the one that holds `first`. */
  save(): Uint8Array[] {
    const parts: Uint8Array[] = [];
    for (let at = this.first - (this.first % PAGE_ROWS); at < this.end; at += PAGE_ROWS)
      parts.push(...this.page(at).save(Math.min(PAGE_ROWS, this.end - at)));
    return parts;
  }

  load(first: number, end: number, parts: Uint8Array[]): void {
    this.first = first;
    this.end = end;
    this.base = first - (first % PAGE_ROWS);
    this.pages = parts.flatMap((bytes, i) => {
      const tables = i % 2 ? parts[i - 1] : undefined;
      return tables ? [PackedPage.load(tables, bytes)] : [];
    });
  }

  clear(): void {
    this.first = this.end = this.base = 0;
    this.pages = [];
  }
}
