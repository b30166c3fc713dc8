import { CLUSTER, NARROW, type Row, WIDE_TAIL } from './row';
import { LINKED, PLAIN, type Style } from './style';

export const PAGE_ROWS = 128;

// A row is packed as one byte for each written cell, where the emulator takes twelve even for an
// empty one, and then the details that some of those bytes announce. Printable ASCII stands for itself.
const TAIL = 0;
const OTHER_CONTENT = 1;
const BLANK = 0x20;
/** Added to the byte of a cell whose style differs from the one before. */
const NEW_STYLE = 0x80;

const WRAPPED = 1;
const HAS_WIDE = 2;

const TABLE_BYTES = 9 * PAGE_ROWS + 4;
const STYLE_BYTES = 12;
/** The most that a cell's details take without its link: a style, a content word and a full cluster. */
const MAX_CELL_BYTES = 96;
/** A row's later links are dropped past this, since each of its cells could have its own. */
const MAX_ROW_LINK_BYTES = 4096;

/** The style at the place in a row that is being packed or unpacked. */
const style: Style = { ...PLAIN };

/** Rows of scrollback in one buffer. Packing a slot forgets the slots after it. */
export class PackedPage {
  /** The four tables below, which are saved in one piece. */
  private readonly tables = new ArrayBuffer(TABLE_BYTES);
  /** Slot `i` lies between `bounds[i]` and `bounds[i + 1]`. */
  private readonly bounds = new Uint32Array(this.tables, 0, PAGE_ROWS + 1);
  private readonly lengths = new Uint16Array(this.tables, 4 * PAGE_ROWS + 4, PAGE_ROWS);
  private readonly textEnds = new Uint16Array(this.tables, 6 * PAGE_ROWS + 4, PAGE_ROWS);
  private readonly flags = new Uint8Array(this.tables, 8 * PAGE_ROWS + 4, PAGE_ROWS);
  private view: DataView;

  constructor(private bytes: Buffer = Buffer.allocUnsafeSlow(PAGE_ROWS * 32)) {
    this.view = new DataView(bytes.buffer);
  }

  /** Takes the two parts that `save` gave, and copies them. */
  static load(tables: Uint8Array, bytes: Uint8Array): PackedPage {
    const page = new PackedPage(Buffer.allocUnsafeSlow(bytes.length));
    new Uint8Array(page.tables).set(tables);
    page.bytes.set(bytes);
    return page;
  }

  /** Views of its first `slots` rows, good until the next is packed. */
  save(slots: number): Uint8Array[] {
    return [new Uint8Array(this.tables), this.bytes.subarray(0, this.bounds[slots])];
  }

  isWrapped(slot: number): boolean {
    return ((this.flags[slot] ?? 0) & WRAPPED) !== 0;
  }

  length(slot: number): number {
    return this.lengths[slot] ?? 0;
  }

  /** Rows begin before this column. The blanks that end a line are not worth one, but an empty line is. */
  rowsEnd(slot: number, continued: boolean, startsLine: boolean): number {
    return (continued ? this.lengths : this.textEnds)[slot] || (startsLine ? 1 : 0);
  }

  /** Moves `next`, where a row may begin, on by rows of `cols` cells until it is not before `end`. */
  passRows(slot: number, next: { row: number; x: number }, end: number, cols: number): void {
    let { row, x } = next;
    if ((this.flags[slot] ?? 0) & HAS_WIDE) {
      const { bytes } = this;
      const start = this.bounds[slot] ?? 0;
      const length = this.lengths[slot] ?? 0;
      for (; (x -= x < length && bytes[start + x] === TAIL ? 1 : 0) < end; x += cols) row++;
    } else if (x < end) {
      const count = Math.ceil((end - x) / cols);
      row += count;
      x += count * cols;
    }
    next.row = row;
    next.x = x;
  }

  /** Where a row breaks that has room up to column `x`: there, unless that halves a wide character. */
  breakAt(slot: number, x: number): number {
    return x < this.length(slot) && this.bytes[(this.bounds[slot] ?? 0) + x] === TAIL ? x - 1 : x;
  }

  pack(slot: number, row: Row, textEnd = row.textEnd()): void {
    const { length } = row;
    const start = this.bounds[slot] ?? 0;
    let at = start + length;
    let flags = row.wrapped ? WRAPPED : 0;
    let linkBytes = 0;
    this.reserve(at);
    Object.assign(style, PLAIN);
    for (let x = 0; x < length; x++) {
      const content = row.content(x);
      if (content === WIDE_TAIL) {
        this.bytes[start + x] = TAIL;
        flags |= HAS_WIDE;
        continue;
      }
      const restyled = !row.hasStyle(x, style);
      if (restyled) {
        const { fg, bg, underline, link } = row.style(x, style);
        linkBytes += link.length;
        const linked = link && linkBytes <= MAX_ROW_LINK_BYTES;
        this.reserve(at + MAX_CELL_BYTES + link.length);
        at = this.packStyle(at, fg, linked ? bg : bg & ~LINKED, underline);
        if (linked) at = this.packText(at, link);
      }
      const ascii = (content & ~0x7f) === NARROW;
      if (!ascii) {
        this.reserve(at + MAX_CELL_BYTES).writeUIntBE(content, at, 3);
        at = content & CLUSTER ? this.packText(at + 3, row.chars(x)) : at + 3;
      }
      this.bytes[start + x] = (ascii ? content : OTHER_CONTENT) | (restyled ? NEW_STYLE : 0);
    }
    this.close(slot, at, flags, length, textEnd);
  }

  /** The common case, without a `Row` in between. A cell is its content, `fg` and `bg`. */
  packAscii(slot: number, cells: Uint32Array, length: number, wrapped: boolean): void {
    const start = this.bounds[slot] ?? 0;
    let at = start + length;
    let bytes = this.reserve(at);
    let fg = 0;
    let bg = 0;
    for (let word = 0, to = start; word < length * 3; word += 3) {
      let byte = (cells[word] ?? 0) & 0x7f || BLANK;
      if (cells[word + 1] !== fg || cells[word + 2] !== bg) {
        fg = cells[word + 1] ?? 0;
        bg = cells[word + 2] ?? 0;
        bytes = this.reserve(at + STYLE_BYTES);
        at = this.packStyle(at, fg, bg, 0);
        byte |= NEW_STYLE;
      }
      bytes[to++] = byte;
    }
    let textEnd = length;
    while (textEnd > 0 && ((bytes[start + textEnd - 1] ?? 0) & ~NEW_STYLE) === BLANK) textEnd--;
    this.close(slot, at, wrapped ? WRAPPED : 0, length, textEnd);
  }

  /** Fills `row`, which is wide enough and blank past its `length`. */
  unpack(slot: number, row: Row): Row {
    const { bytes, view } = this;
    const start = this.bounds[slot] ?? 0;
    const length = this.length(slot);
    let at = start + length;
    const text = () => bytes.toString('utf8', at + 2, (at += 2 + view.getUint16(at)));
    Object.assign(style, PLAIN);
    for (let x = 0; x < length; x++) {
      const byte = bytes[start + x] ?? 0;
      if (byte & NEW_STYLE) {
        style.fg = view.getInt32(at);
        style.bg = view.getInt32(at + 4);
        style.underline = view.getInt32(at + 8);
        at += STYLE_BYTES;
        style.link = style.bg & LINKED ? text() : '';
      }
      let content = byte === TAIL ? WIDE_TAIL : NARROW | (byte & ~NEW_STYLE);
      if (content === (NARROW | OTHER_CONTENT)) {
        content = bytes.readUIntBE(at, 3);
        at += 3;
        if (content & CLUSTER) row.clusters[x] = text();
      }
      row.set(x, content, style);
    }
    row.erase(length, row.length);
    row.length = length;
    row.wrapped = this.isWrapped(slot);
    return row;
  }

  private close(slot: number, end: number, flags: number, length: number, textEnd: number): void {
    this.bounds[slot + 1] = end;
    this.flags[slot] = flags;
    this.lengths[slot] = length;
    this.textEnds[slot] = textEnd;
  }

  private packStyle(at: number, fg: number, bg: number, underline: number): number {
    const { view } = this;
    view.setInt32(at, fg);
    view.setInt32(at + 4, bg);
    view.setInt32(at + 8, underline);
    return at + STYLE_BYTES;
  }

  private packText(at: number, text: string): number {
    const length = this.bytes.write(text, at + 2);
    this.view.setUint16(at, length);
    return at + 2 + length;
  }

  private reserve(size: number): Buffer {
    if (size > this.bytes.length) {
      const bytes = Buffer.allocUnsafeSlow(Math.ceil(size * 1.4));
      this.bytes.copy(bytes);
      this.bytes = bytes;
      this.view = new DataView(bytes.buffer);
    }
    return this.bytes;
  }
}
