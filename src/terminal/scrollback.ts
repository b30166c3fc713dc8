import { CLUSTER, CODE_POINT, NARROW, Row, WIDE_TAIL } from './row';
import { LINKED, PLAIN } from './style';

// A row is packed as a byte for `wrapped`, then its written cells. Printable ASCII stands for
// itself, which makes a row of text a twentieth of its size in the emulator. Other bytes are tags:
const TAIL = 0;
const CONTENT = 1;
const STYLE = 2;

/** Rows are allocated and freed this many at a time. */
const PAGE_ROWS = 128;
/** The most that a cell takes without its link: a style, a content word and a full cluster. */
const MAX_CELL_BYTES = 96;
/** A row's later links are dropped past this, since each of its cells could have its own. */
const MAX_ROW_LINK_BYTES = 4096;

/** How far back the start of a line is looked for. A longer line may get one short row in a resize. */
const MAX_LINE_ROWS = 200;

interface Page {
  bytes: Buffer;
  /** Row `i` lies between `bounds[i]` and `bounds[i + 1]`. */
  bounds: Uint32Array;
}

/** The newest rows that have left the top of a screen, numbered from the first that ever did. */
export class Scrollback {
  first = 0;
  end = 0;
  private pages: Page[] = [];
  /** The number of the first row of `pages[0]`. */
  private base = 0;
  private readonly style = { ...PLAIN };

  constructor(readonly limit: number) {}

  push(row: Row): void {
    const slot = (this.end - this.base) % PAGE_ROWS;
    const page = this.pages[Math.floor((this.end - this.base) / PAGE_ROWS)] ?? this.addPage();
    page.bounds[slot + 1] = this.pack(row, page, page.bounds[slot] ?? 0);
    this.end++;
    this.first = Math.max(this.first, this.end - this.limit);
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

  /** Unpacks a row that is kept into `row`, which is at least as wide. */
  read(number: number, row: Row): Row {
    const page = this.pages[Math.floor((number - this.base) / PAGE_ROWS)];
    if (!page) throw new RangeError(`row ${number} is not in the scrollback`);
    const { bytes, bounds } = page;
    const slot = (number - this.base) % PAGE_ROWS;
    const style = Object.assign(this.style, PLAIN);
    const end = bounds[slot + 1] ?? 0;
    let at = bounds[slot] ?? 0;
    let x = 0;
    const text = () => bytes.toString('utf8', at + 2, (at += 2 + bytes.readUInt16LE(at)));
    row.wrapped = bytes[at++] === 1;
    while (at < end) {
      const byte = bytes[at++] ?? 0;
      if (byte === STYLE) {
        style.fg = bytes.readInt32LE(at);
        style.bg = bytes.readInt32LE(at + 4);
        style.underline = bytes.readInt32LE(at + 8);
        at += 12;
        style.link = style.bg & LINKED ? text() : '';
      } else if (byte === CONTENT) {
        const content = bytes.readUIntLE(at, 3);
        at += 3;
        if (content & CLUSTER) row.clusters[x] = text();
        row.set(x++, content, style);
      } else row.set(x++, byte === TAIL ? WIDE_TAIL : NARROW | byte, style);
    }
    row.erase(x, row.length);
    row.length = x;
    return row;
  }

  /** The same lines broken at `cols`. No row is now wider than `widest`. */
  rewrapped(widest: number, cols: number): Scrollback {
    const result = new Scrollback(this.limit);
    result.first = result.end = result.base = this.first;
    const source = new Row(widest);
    const row = new Row(cols);
    const breakRow = (wrapped: boolean) => {
      result.push(row);
      row.length = 0;
      row.wrapped = wrapped;
    };
    for (let number = this.first; number < this.end; number++) {
      this.read(number, source);
      if (number === this.first) row.wrapped = source.wrapped;
      else if (!source.wrapped) breakRow(false);
      for (let x = 0; x < source.length;) {
        let count = Math.min(source.length - x, cols - row.length);
        if (count > 0 && source.width(x + count - 1) === 2) count--;
        row.copy(row.length, source, x, count);
        row.length += count;
        x += count;
        // Blanks that only carry a background are not worth a row of their own.
        if (x < source.length && this.endsLine(number) && !source.text(x, source.length).trim())
          break;
        if (x < source.length) breakRow(true);
      }
    }
    if (this.end > this.first) result.push(row);
    return result;
  }

  private endsLine(number: number): boolean {
    return number + 1 < this.end && !this.isWrapped(number + 1);
  }

  isWrapped(number: number): boolean {
    const page = this.pages[Math.floor((number - this.base) / PAGE_ROWS)];
    return page?.bytes[page.bounds[(number - this.base) % PAGE_ROWS] ?? 0] === 1;
  }

  /** Takes over the oldest page if all its rows have expired, so a full scrollback allocates nothing. */
  private addPage(): Page {
    const expired = this.first - this.base >= PAGE_ROWS ? this.pages.shift() : undefined;
    if (expired) this.base += PAGE_ROWS;
    const page = expired ?? { bytes: Buffer.alloc(0), bounds: new Uint32Array(PAGE_ROWS + 1) };
    this.pages.push(page);
    return page;
  }

  /** Returns where the packed row ends. */
  private pack(row: Row, page: Page, start: number): number {
    const { length } = row;
    const style = Object.assign(this.style, PLAIN);
    let bytes = reserve(page, start + 1 + length);
    let linkBytes = 0;
    let at = start;
    bytes[at++] = row.wrapped ? 1 : 0;
    for (let x = 0; x < length; x++) {
      if (!row.hasStyle(x, style)) {
        row.style(x, style);
        linkBytes += style.link.length;
        const link = linkBytes <= MAX_ROW_LINK_BYTES ? style.link : '';
        bytes = reserve(page, at + MAX_CELL_BYTES + link.length + length);
        bytes[at] = STYLE;
        bytes.writeInt32LE(style.fg, at + 1);
        bytes.writeInt32LE(link ? style.bg : style.bg & ~LINKED, at + 5);
        at = bytes.writeInt32LE(style.underline, at + 9);
        if (link) at = writeText(bytes, link, at);
      }
      const content = row.content(x);
      if ((content & ~0x7f) === NARROW) bytes[at++] = content & CODE_POINT;
      else if (content === WIDE_TAIL) bytes[at++] = TAIL;
      else {
        bytes = reserve(page, at + MAX_CELL_BYTES + length);
        bytes[at] = CONTENT;
        at = bytes.writeUIntLE(content, at + 1, 3);
        if (content & CLUSTER) at = writeText(bytes, row.chars(x), at);
      }
    }
    return at;
  }
}

function reserve(page: Page, size: number): Buffer {
  if (size > page.bytes.length) {
    const bytes = Buffer.allocUnsafeSlow(Math.max(Math.ceil(size * 1.5), PAGE_ROWS * 32));
    page.bytes.copy(bytes);
    page.bytes = bytes;
  }
  return page.bytes;
}

function writeText(bytes: Buffer, text: string, at: number): number {
  const length = bytes.write(text, at + 2);
  return bytes.writeUInt16LE(length, at) + length;
}
