import { CLUSTER, NARROW, type Row, WIDE_TAIL } from './row';
import { LINKED, PLAIN, type Style } from './style';

export const PAGE_ROWS = 128;

// A row is packed as a byte for `wrapped`, then its written cells. Printable ASCII stands for
// itself, where the emulator takes twelve bytes even for an empty cell. Other bytes are tags:
const TAIL = 0;
const CONTENT = 1;
const STYLE = 2;

const STYLE_BYTES = 13;
/** The most that a cell takes without its link: a style, a content word and a full cluster. */
const MAX_CELL_BYTES = 96;
/** A row's later links are dropped past this, since each of its cells could have its own. */
const MAX_ROW_LINK_BYTES = 4096;

/** The style at the place in a row that is being packed or unpacked. */
const style: Style = { ...PLAIN };

/** Rows of scrollback in one buffer. Packing a slot forgets the slots after it. */
export class PackedPage {
  private bytes: Buffer = Buffer.allocUnsafeSlow(PAGE_ROWS * 32);
  private view = new DataView(this.bytes.buffer);
  /** Slot `i` lies between `bounds[i]` and `bounds[i + 1]`. */
  private readonly bounds = new Uint32Array(PAGE_ROWS + 1);

  isWrapped(slot: number): boolean {
    return this.bytes[this.bounds[slot] ?? 0] === 1;
  }

  pack(slot: number, row: Row): void {
    const { length } = row;
    let at = this.begin(slot, length, row.wrapped);
    let linkBytes = 0;
    for (let x = 0; x < length; x++) {
      if (!row.hasStyle(x, style)) {
        const { fg, bg, underline, link } = row.style(x, style);
        linkBytes += link.length;
        const linked = link && linkBytes <= MAX_ROW_LINK_BYTES;
        this.reserve(at + MAX_CELL_BYTES + link.length + length);
        at = this.packStyle(at, fg, linked ? bg : bg & ~LINKED, underline);
        if (linked) at = this.packText(at, link);
      }
      const content = row.content(x);
      if ((content & ~0x7f) === NARROW) this.bytes[at++] = content;
      else if (content === WIDE_TAIL) this.bytes[at++] = TAIL;
      else {
        this.reserve(at + MAX_CELL_BYTES + length);
        this.view.setUint32(at, (CONTENT << 24) | content);
        at = content & CLUSTER ? this.packText(at + 4, row.chars(x)) : at + 4;
      }
    }
    this.bounds[slot + 1] = at;
  }

  /** The common case, without a `Row` in between. A cell is its content, `fg` and `bg`. */
  packAscii(slot: number, cells: Uint32Array, length: number, wrapped: boolean): void {
    let at = this.begin(slot, length, wrapped);
    let { bytes } = this;
    let fg = 0;
    let bg = 0;
    for (let word = 0; word < length * 3; word += 3) {
      if (cells[word + 1] !== fg || cells[word + 2] !== bg) {
        fg = cells[word + 1] ?? 0;
        bg = cells[word + 2] ?? 0;
        bytes = this.reserve(at + STYLE_BYTES + length);
        at = this.packStyle(at, fg, bg, 0);
      }
      bytes[at++] = (cells[word] ?? 0) & 0x7f || 0x20;
    }
    this.bounds[slot + 1] = at;
  }

  /** Fills `row`, which is wide enough and blank past its `length`. */
  unpack(slot: number, row: Row): Row {
    const { bytes, view } = this;
    const end = this.bounds[slot + 1] ?? 0;
    let at = this.bounds[slot] ?? 0;
    let x = 0;
    Object.assign(style, PLAIN);
    row.wrapped = bytes[at++] === 1;
    while (at < end) {
      const byte = bytes[at] ?? 0;
      if (byte === STYLE) {
        style.fg = view.getInt32(at + 1);
        style.bg = view.getInt32(at + 5);
        style.underline = view.getInt32(at + 9);
        at += STYLE_BYTES;
        style.link =
          style.bg & LINKED ? bytes.toString('utf8', at + 2, (at = this.textEnd(at))) : '';
      } else if (byte === CONTENT) {
        const content = view.getUint32(at) & 0xffffff;
        at += 4;
        if (content & CLUSTER)
          row.clusters[x] = bytes.toString('utf8', at + 2, (at = this.textEnd(at)));
        row.set(x++, content, style);
      } else {
        row.set(x++, byte === TAIL ? WIDE_TAIL : NARROW | byte, style);
        at++;
      }
    }
    row.erase(x, row.length);
    row.length = x;
    return row;
  }

  private begin(slot: number, length: number, wrapped: boolean): number {
    const at = this.bounds[slot] ?? 0;
    this.reserve(at + 1 + length)[at] = wrapped ? 1 : 0;
    style.fg = style.bg = style.underline = 0;
    return at + 1;
  }

  private packStyle(at: number, fg: number, bg: number, underline: number): number {
    const { view } = this;
    view.setUint8(at, STYLE);
    view.setInt32(at + 1, fg);
    view.setInt32(at + 5, bg);
    view.setInt32(at + 9, underline);
    return at + STYLE_BYTES;
  }

  private packText(at: number, text: string): number {
    this.view.setUint16(at, this.bytes.write(text, at + 2));
    return this.textEnd(at);
  }

  private textEnd(at: number): number {
    return at + 2 + this.view.getUint16(at);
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
