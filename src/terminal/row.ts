import { Pen } from './pen';
import {
  type Colour,
  LINKED,
  type Look,
  lookOf,
  PLAIN,
  type Style,
  UNDERLINE_SHAPE_SHIFT,
  unpackColour,
} from './style';
import { wouldJoin } from './widths';

/** A cell is four words: its content, then the `fg`, `bg` and `underline` of its style. */
export const CELL_WORDS = 4;

// The content word, as xterm.js lays it out: a code point or the CLUSTER flag, then the width.
export const CODE_POINT = 0x1fffff;
export const CLUSTER = 1 << 21;
export const WIDTH_SHIFT = 22;
export const NARROW = 1 << WIDTH_SHIFT;
export const SPACE = NARROW | 0x20;
/** The content of the second cell of a wide character. */
export const WIDE_TAIL = 0;

/** Selects the usual font, which changes nothing but ends a cluster. */
export const END_CLUSTER = '\x1b[10m';

export interface Cell extends Look {
  /** A space if the cell is blank. Empty, with width 0, in the second cell of a wide character. */
  chars: string;
  width: number;
  /** N of `SGR 4:N`, or 0 for a plain underline or none. */
  underlineShape: number;
  underlineColour: Colour;
  /** The `params;uri` of its OSC 8 link, or empty. */
  link: string;
}

/** One row of cells. Whoever fills it keeps each wide character next to its tail. */
export class Row {
  readonly words: Int32Array;
  /** By column, and valid only where the cell has the CLUSTER or the LINKED flag. */
  readonly clusters: string[] = [];
  readonly links: string[] = [];
  /** In a row of a screen or of history: the cells from here on were never written. */
  length = 0;
  /** Whether this row continues the one above it. */
  wrapped = false;

  constructor(readonly cols: number) {
    this.words = new Int32Array(cols * CELL_WORDS);
    this.erase(0, cols);
  }

  content(x: number): number {
    return this.words[x * CELL_WORDS] ?? SPACE;
  }

  width(x: number): number {
    return this.content(x) >> WIDTH_SHIFT;
  }

  chars(x: number): string {
    const content = this.content(x);
    if (content & CLUSTER) return this.clusters[x] ?? '';
    const code = content & CODE_POINT;
    // The first of these is several times faster.
    return code === 0
      ? ''
      : code <= 0xffff
        ? String.fromCharCode(code)
        : String.fromCodePoint(code);
  }

  /** Fills `into`, so that a loop over cells need not allocate. */
  style(x: number, into: Style = { ...PLAIN }): Style {
    const at = x * CELL_WORDS;
    into.fg = this.words[at + 1] ?? 0;
    into.bg = this.words[at + 2] ?? 0;
    into.underline = this.words[at + 3] ?? 0;
    into.link = into.bg & LINKED ? (this.links[x] ?? '') : '';
    return into;
  }

  hasStyle(x: number, style: Readonly<Style>): boolean {
    const { words } = this;
    const at = x * CELL_WORDS;
    return (
      words[at + 1] === style.fg &&
      words[at + 2] === style.bg &&
      words[at + 3] === style.underline &&
      (!(style.bg & LINKED) || this.links[x] === style.link)
    );
  }

  /** The first column from `x` on in which two rows of one width differ, or `cols`. */
  firstDifference(other: Row, x: number): number {
    const ours = this.words;
    const theirs = other.words;
    for (let at = x * CELL_WORDS; at < ours.length; at += CELL_WORDS, x++) {
      const content = ours[at] ?? 0;
      const bg = ours[at + 2] ?? 0;
      if (
        content !== theirs[at] ||
        ours[at + 1] !== theirs[at + 1] ||
        bg !== theirs[at + 2] ||
        ours[at + 3] !== theirs[at + 3] ||
        (content & CLUSTER && this.clusters[x] !== other.clusters[x]) ||
        (bg & LINKED && this.links[x] !== other.links[x])
      )
        break;
    }
    return x;
  }

  /** Whether the cell is a space with no style. */
  isBlank(x: number): boolean {
    return this.content(x) === SPACE && this.hasStyle(x, PLAIN);
  }

  cell(x: number): Cell {
    const style = this.style(x);
    return Object.assign(lookOf(style), {
      chars: this.chars(x),
      width: this.width(x),
      underlineShape: style.underline >> UNDERLINE_SHAPE_SHIFT,
      underlineColour: unpackColour(style.underline),
      link: style.link,
    });
  }

  set(x: number, content: number, style: Readonly<Style>): void {
    const { words } = this;
    const at = x * CELL_WORDS;
    words[at] = content;
    words[at + 1] = style.fg;
    words[at + 2] = style.bg;
    words[at + 3] = style.underline;
    if (style.bg & LINKED) this.links[x] = style.link;
  }

  /** Sets one cluster, and its tail if it is wide. */
  put(x: number, chars: string, width: number, style: Readonly<Style>): void {
    const code = chars.codePointAt(0) ?? 0x20;
    const single = chars.length <= (code > 0xffff ? 2 : 1);
    this.set(x, (single ? code : CLUSTER) | (width << WIDTH_SHIFT), style);
    if (!single) this.clusters[x] = chars;
    if (width === 2) this.set(x + 1, WIDE_TAIL, style);
  }

  erase(from: number, to: number, style = PLAIN): void {
    for (let x = from; x < to; x++) this.set(x, SPACE, style);
  }

  /** Copies `count` cells of `source`, starting at its column `from`, to column `x`. */
  copy(x: number, source: Row, from: number, count: number): void {
    const { words } = this;
    words.set(
      source.words.subarray(from * CELL_WORDS, (from + count) * CELL_WORDS),
      x * CELL_WORDS,
    );
    if (source.clusters.length + source.links.length === 0) return;
    for (let i = 0; i < count; i++) {
      const at = (x + i) * CELL_WORDS;
      if ((words[at] ?? 0) & CLUSTER) this.clusters[x + i] = source.clusters[from + i] ?? '';
      if ((words[at + 2] ?? 0) & LINKED) this.links[x + i] = source.links[from + i] ?? '';
    }
  }

  /** Blanks half a wide character on either side of the boundary before column `x`. */
  mend(x: number): void {
    const head = x > 0 && this.width(x - 1) === 2;
    const tail = x < this.cols && this.content(x) === WIDE_TAIL;
    if (head !== tail) this.words[(head ? x - 1 : x) * CELL_WORDS] = SPACE;
  }

  /** The column after the last character that is not a space. */
  textEnd(): number {
    let end = this.length;
    while (end > 0 && this.content(end - 1) === SPACE) end--;
    return end;
  }

  /** The same, but a space with a style counts. */
  inkEnd(): number {
    let end = this.length;
    while (end > 0 && this.isBlank(end - 1)) end--;
    return end;
  }

  text(from = 0, to = this.cols): string {
    let text = '';
    for (let x = from; x < to; x++) text += this.chars(x);
    return text;
  }

  /** The first `length` cells with their styles. It starts and ends in the plain style. */
  ansi(length: number): string {
    const pen = new Pen();
    const style = { ...PLAIN };
    let ansi = '';
    let previous = '';
    for (let x = 0; x < length; x++) {
      if (this.content(x) === WIDE_TAIL) continue;
      if (!this.hasStyle(x, style)) ansi += pen.change(this.style(x, style));
      const chars = this.chars(x);
      ansi += chars > '~' && wouldJoin(previous, chars) ? END_CLUSTER + chars : chars;
      previous = chars;
    }
    return ansi + pen.reset();
  }
}
