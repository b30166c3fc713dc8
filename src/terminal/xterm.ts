// Every use of the private API of @xterm/headless is in this file, and the version is pinned.
// test/terminal/xterm.test.ts compares what is read and replaced here with a stock emulator.
import headless, { type IFunctionIdentifier, type Terminal } from '@xterm/headless';
import type { Size } from '../protocol/agent';
import { MAX_ROWS } from '../protocol/limits';
import type { Scroll } from './grid';
import type { Cursor } from './modes';
import { CELL_WORDS, CLUSTER, CODE_POINT, NARROW, Row, SPACE, WIDTH_SHIFT } from './row';
import {
  BASIC,
  COLOUR,
  LINKED,
  PLAIN,
  type Style,
  UNDERLINE,
  UNDERLINE_SHAPE_SHIFT,
} from './style';
import { clusterWidth, hasJoined, isDropped, nextClusterState } from './widths';

/** In the emulator, the bit that we call LINKED says that a cell has `Extended` attributes. */
const EXTENDED = LINKED;
const LINE_WORDS = 3;
const TAB = 0x09;
const LF = 0x0a;
const CR = 0x0d;
const SOFT_HYPHEN = 0xad;
/** The emulator marks "no underline colour" with the bits of pure white, so white is kept as this. */
const WHITE_UNDERLINE = BASIC;

interface Extended {
  _ext: number;
  /** The emulator only stores and tests this, so it holds the link itself and needs no table. */
  _urlId: string | 0;
  clone(): Extended;
}

interface Attributes {
  fg: number;
  bg: number;
  extended: Extended;
  updateExtended(): void;
}

interface Line {
  _data: Uint32Array;
  _combined: Record<number, string>;
  _extendedAttrs: Record<number, Extended>;
  _isWrapped: boolean;
  /** Each of the emulator's own changes to a line clears this, and we never use the cache. */
  _cacheValid: boolean;
  /** Ours. While `_cacheValid` holds, the line is ASCII up to this column and empty after it. */
  asciiEnd: number;
  length: number;
  getWidth(x: number): number;
  getString(x: number): string;
  setCellFromCodepoint(x: number, code: number, width: number, attributes: Attributes): void;
  addCodepointToCell(x: number, code: number, width: number): void;
  insertCells(x: number, count: number, fill: Attributes): void;
  deleteCells(x: number, count: number, fill: Attributes): void;
}

type Charset = Record<string, string> | undefined;

interface XtermBuffer {
  lines: {
    length: number;
    maxLength: number;
    _startIndex: number;
    get(y: number): Line;
    set(y: number, line: Line): void;
    trimStart(count: number): void;
  };
  x: number;
  y: number;
  ybase: number;
  ydisp: number;
  scrollTop: number;
  scrollBottom: number;
  tabs: Record<number, boolean | undefined>;
  savedX: number;
  savedY: number;
  savedCurAttrData: Attributes;
  savedCharsets: Charset[];
  savedGlevel: number;
  savedOriginMode: boolean;
  savedWraparoundMode: boolean;
  getNullCell(attributes?: Attributes): Attributes;
  getBlankLine(attributes: Pick<Attributes, 'fg' | 'bg'>): Line;
}

/** The parameters of a control sequence. A handler may change them for the handlers after it. */
export interface Params {
  params: Int32Array;
  length: number;
}

interface Core {
  buffers: { active: XtermBuffer; normal: XtermBuffer; alt: XtermBuffer };
  coreService: {
    isCursorHidden: boolean;
    modes: { insertMode: boolean };
    decPrivateModes: {
      origin: boolean;
      wraparound: boolean;
      cursorStyle?: 'block' | 'underline' | 'bar';
      cursorBlink?: boolean;
    };
    kittyKeyboard: Record<'flags' | 'mainFlags' | 'altFlags', number> &
      Record<'mainStack' | 'altStack', number[]>;
  };
  mouseStateService: { activeEncoding: string };
  optionsService: { rawOptions: { scrollback: number } };
  _bufferService: { scroll(erase: Attributes, wrapped?: boolean): void };
  _charsetService: { charset: Charset; charsets: Charset[]; glevel: number };
  _oscLinkService: {
    registerLink(link: { id?: string; uri: string }): string | 0;
    addLineToLink(): void;
  };
  _inputHandler: {
    _curAttrData: Attributes;
    _utf8Decoder: { interim: Uint8Array };
    _parser: {
      currentState: number;
      precedingJoinState: number;
      registerCsiHandler(id: IFunctionIdentifier, handler: (params: Params) => boolean): void;
      setOscHandlerFallback(
        handler: (id: number, step: 'START' | 'PUT' | 'END', data: string | boolean) => void,
      ): void;
    };
    parse(data: Uint8Array | string): void;
    print(data: Uint32Array, start: number, end: number): void;
    setModePrivate(params: Params): void;
    resetModePrivate(params: Params): void;
    lineFeed(): void;
    tab(): void;
    saveCursor(): boolean;
    restoreCursor(): boolean;
    _eraseAttrData(): Attributes;
    _extractColor(params: Params, at: number, attributes: Attributes): number;
  };
}

export type BufferName = 'normal' | 'alt';

/** What `ESC 7` saves. Each charset is the letter that designates it. */
export interface CursorState {
  x: number;
  y: number;
  style: Style;
  charsets: string[];
  charsetInUse: number;
  origin: boolean;
  wraparound: boolean;
}

export interface BufferState {
  saved: CursorState;
  margins: [top: number, bottom: number];
  tabs: number[];
  /** The kitty keyboard flags that were pushed, and last the current ones. */
  kittyStack: number[];
}

/** Where rows go when they leave the top of the screen. */
export interface RowStore {
  readonly limit: number;
  push(row: Row): void;
  /** The same for `length` cells of ASCII, each as its content, `fg` and `bg`. */
  pushAscii(cells: Uint32Array, length: number, wrapped: boolean): void;
}

/** Browsers and terminals stop at about this length. */
const MAX_LINK_LENGTH = 2083;
/** The emulator keeps four bytes for each byte of the largest write that it has parsed. */
const PARSE_SLICE_BYTES = 4096;

/**
 * A headless xterm that parses at once, and that keeps no scrollback of its own: a row that leaves
 * the screen is handed over, and its memory is reused for the new row at the bottom.
 */
export class Xterm {
  readonly terminal: Terminal;
  private readonly core: Core;
  private readonly handler: Core['_inputHandler'];
  private scrolled: Scroll | undefined;
  private leaving: Row;
  private blank: Uint32Array = new Uint32Array(0);
  private changed = { from: 0, to: MAX_ROWS };

  constructor(
    size: Size,
    private readonly store: RowStore,
  ) {
    this.terminal = new headless.Terminal({
      ...size,
      scrollback: 0,
      allowProposedApi: true,
      logLevel: 'off',
      vtExtensions: { kittyKeyboard: true },
      windowOptions: { getWinSizeChars: true, pushTitle: true, popTitle: true },
    });
    this.core = (this.terminal as unknown as { _core: Core })._core;
    this.handler = this.core._inputHandler;
    this.leaving = new Row(size.cols);
    this.core._bufferService.scroll = (erase, wrapped) => this.scroll(erase, wrapped ?? false);
    this.handler.print = (data, start, end) => this.print(data, start, end);
    this.terminal.onRender(({ start, end }) => this.markChanged(start, end + 1));
    this.replaceLinks();
    this.keepWhiteUnderlines();
    this.saveUnderlinesWithCursor();
  }

  parse(bytes: Uint8Array): void {
    for (let at = this.parsePlain(bytes, 0); at < bytes.length; at = this.parsePlain(bytes, at)) {
      let end = at + PARSE_SLICE_BYTES;
      // Its decoder loses some characters that are split between two calls.
      for (let back = 0; back < 3 && ((bytes[end] ?? 0) & 0xc0) === 0x80; back++) end--;
      this.handler.parse(bytes.subarray(at, (at = end)));
    }
  }

  get isInsideSequence(): boolean {
    return this.handler._parser.currentState !== 0;
  }

  /** Whether the last thing parsed was a character, which a mark could join or REP repeat. */
  get isAfterCharacter(): boolean {
    return this.handler._parser.precedingJoinState !== 0;
  }

  /** Runs before the emulator's own handler, which is skipped if this one returns true. */
  onCsi(id: IFunctionIdentifier, handler: (params: Params) => boolean): void {
    this.handler._parser.registerCsiHandler(id, handler);
  }

  /** Reports each OSC string that has no handler. */
  onOtherOsc(listener: (id: number, data: string) => void): void {
    let data = '';
    this.handler._parser.setOscHandlerFallback((id, step, value) => {
      if (step === 'END' && value) listener(id, data);
      data = step === 'PUT' ? data + String(value) : '';
    });
  }

  setPrivateMode(mode: number, set: boolean): void {
    const params = { params: Int32Array.of(mode), length: 1 };
    const kitty = this.core.coreService.kittyKeyboard;
    const before = { active: this.active, kitty: { ...kitty } };
    if (set) this.handler.setModePrivate(params);
    else this.handler.resetModePrivate(params);
    // The emulator swaps the two screens' flags even when asked for the screen that it is on.
    if (this.active === before.active) Object.assign(kitty, before.kitty);
  }

  scrollUp(count: number): void {
    for (let i = 0; i < count; i++) this.scroll(this.handler._eraseAttrData(), false);
  }

  markChanged(from: number, to: number): void {
    const { changed } = this;
    if (from < changed.from) changed.from = from;
    if (to > changed.to) changed.to = to;
  }

  /** The rows that may have changed since the last call, and the latest run of scrolling among them. */
  takeChanges(): { from: number; to: number; scroll?: Scroll } {
    const changes = { ...this.changed, scroll: this.scrolled };
    this.changed = { from: MAX_ROWS, to: 0 };
    this.scrolled = undefined;
    return changes;
  }

  get active(): BufferName {
    return this.core.buffers.active === this.core.buffers.alt ? 'alt' : 'normal';
  }

  get cursor(): Cursor {
    const { x, y } = this.core.buffers.active;
    const { isCursorHidden, decPrivateModes } = this.core.coreService;
    const { cursorStyle, cursorBlink } = decPrivateModes;
    const shape = cursorStyle
      ? { block: 2, underline: 4, bar: 6 }[cursorStyle] - Number(cursorBlink)
      : 0;
    return { x: Math.min(x, this.terminal.cols - 1), y, visible: !isCursorHidden, shape };
  }

  get margins(): [top: number, bottom: number] {
    const { scrollTop, scrollBottom } = this.core.buffers.active;
    return [scrollTop, scrollBottom];
  }

  get kittyFlags(): number {
    return this.core.coreService.kittyKeyboard.flags;
  }

  get hasSgrMouse(): boolean {
    return this.core.mouseStateService.activeEncoding === 'SGR';
  }

  /** Here `x` is one past the last column when the next character will wrap. */
  cursorState(): CursorState {
    const { x, y } = this.core.buffers.active;
    const { charsets, glevel } = this.core._charsetService;
    const { origin, wraparound } = this.core.coreService.decPrivateModes;
    const { fg, bg, extended } = this.handler._curAttrData;
    const style = readStyle(fg, bg, extended, { ...PLAIN });
    // A colour that was chosen ahead of its underline.
    if (!(fg & UNDERLINE)) style.underline = underlineColour(extended);
    return {
      x,
      y,
      style,
      charsets: designators(charsets),
      charsetInUse: glevel,
      origin,
      wraparound,
    };
  }

  bufferState(name: BufferName): BufferState {
    const buffer = this.core.buffers[name];
    const kitty = this.core.coreService.kittyKeyboard;
    const prefix = name === 'alt' ? 'alt' : 'main';
    const { fg, bg, extended } = buffer.savedCurAttrData;
    return {
      saved: {
        x: buffer.savedX,
        y: buffer.savedY,
        style: { ...readStyle(fg, bg, extended, { ...PLAIN }), bg: bg & ~LINKED, link: '' },
        charsets: designators(buffer.savedCharsets),
        charsetInUse: buffer.savedGlevel,
        origin: buffer.savedOriginMode,
        wraparound: buffer.savedWraparoundMode,
      },
      margins: [buffer.scrollTop, buffer.scrollBottom],
      tabs: Object.keys(buffer.tabs)
        .map(Number)
        .filter((x) => x < this.terminal.cols),
      kittyStack: [
        ...kitty[`${prefix}Stack`],
        name === this.active ? kitty.flags : kitty[`${prefix}Flags`],
      ],
    };
  }

  isWrapped(y: number): boolean {
    return this.core.buffers.active.lines.get(y)._isWrapped;
  }

  /** Fills `row`, which is as wide as the screen and blank past its `length`. */
  readRow(y: number, row: Row, name = this.active): Row {
    return readLine(this.core.buffers[name].lines.get(y), row);
  }

  /**
   * Reflows the screen together with `above`, the rows just over it, since a screen that grows
   * takes rows back. Whatever is over the screen afterwards goes to the store.
   */
  resize({ cols, rows }: Size, above: Row[]): void {
    const { normal } = this.core.buffers;
    const { lines } = normal;
    const options = this.core.optionsService.rawOptions;
    const all = [
      ...above.map((row) => this.lineOf(row)),
      ...Array.from({ length: lines.length }, (_, y) => lines.get(y)),
    ];
    // Room for every row to be broken into the narrowest pieces, so that the reflow trims nothing.
    options.scrollback = all.length * Math.ceil(this.terminal.cols / (cols - 1));
    lines.maxLength = options.scrollback + this.terminal.rows;
    lines.length = all.length;
    all.forEach((line, y) => lines.set(y, line));
    normal.ybase = normal.ydisp = above.length;
    normal.savedY += above.length;

    this.terminal.resize(cols, rows);
    this.handler._parser.precedingJoinState = 0;

    this.leaving = new Row(cols);
    for (let y = 0; y < normal.ybase; y++) this.handOver(lines.get(y));
    lines.trimStart(normal.ybase);
    normal.savedY = Math.max(0, normal.savedY - normal.ybase);
    normal.ybase = normal.ydisp = options.scrollback = 0;
    lines.maxLength = lines.length = rows;
  }

  private handOver(line: Line): void {
    if (this.store.limit === 0) return;
    if (line._cacheValid) this.store.pushAscii(line._data, line.asciiEnd, line._isWrapped);
    else this.store.push(readLine(line, this.leaving));
  }

  private lineOf(row: Row): Line {
    const line = this.core.buffers.normal.getBlankLine(PLAIN);
    line._isWrapped = row.wrapped;
    for (let x = 0; x < row.length; x++) {
      const { fg, bg, underline, link } = row.style(x);
      line._data.set([row.content(x), fg, underline ? bg | EXTENDED : bg], x * LINE_WORDS);
      if (row.content(x) & CLUSTER) line._combined[x] = row.chars(x);
      if (!underline && !link) continue;
      const extended = this.handler._curAttrData.extended.clone();
      extended._ext =
        (underline & COLOUR) === COLOUR ? (underline & ~COLOUR) | WHITE_UNDERLINE : underline;
      extended._urlId = link || 0;
      line._extendedAttrs[x] = extended;
    }
    return line;
  }

  private scroll(erase: Attributes, wrapped: boolean): void {
    const { active, normal } = this.core.buffers;
    const { lines, scrollTop, scrollBottom } = active;
    const line = lines.get(scrollTop);
    if (scrollTop === 0 && active === normal) this.handOver(line);
    if (scrollBottom - scrollTop + 1 === lines.maxLength) {
      lines._startIndex = (lines._startIndex + 1) % lines.maxLength;
    } else {
      for (let y = scrollTop; y < scrollBottom; y++) lines.set(y, lines.get(y + 1));
      lines.set(scrollBottom, line);
    }
    if (this.blank.length !== line._data.length || this.blank[2] !== erase.bg) {
      this.blank = active.getBlankLine(erase)._data;
    }
    line._data.set(this.blank);
    line._cacheValid = erase.bg === 0;
    line.asciiEnd = 0;
    line._isWrapped = wrapped;
    if (this.scrolled?.top === scrollTop && this.scrolled.bottom === scrollBottom + 1)
      this.scrolled.count++;
    else this.scrolled = { top: scrollTop, bottom: scrollBottom + 1, count: 1 };
    this.markChanged(scrollTop, scrollBottom + 1);
  }

  /** In place of the emulator's own, which is slower and misplaces a cluster that widens at the margin. */
  private print(data: Uint32Array, start: number, end: number): void {
    const parser = this.handler._parser;
    const { charset } = this.core._charsetService;
    const simple = this.printsPlainly();
    this.markCursorRow();
    for (let at = start; at < end; at++) {
      if (simple && (at = this.printAscii(data, at, end)) === end) break;
      let code = data[at] ?? 0;
      if (charset && code < 0x7f) code = charset[String.fromCharCode(code)]?.charCodeAt(0) ?? code;
      const before = parser.precedingJoinState;
      const state = nextClusterState(code, before);
      if (code === SOFT_HYPHEN || isDropped(state)) continue;
      const placed = hasJoined(state)
        ? this.join(code, clusterWidth(before), clusterWidth(state))
        : this.place(code, clusterWidth(state));
      parser.precedingJoinState = placed ? state : 0;
    }
    this.markCursorRow();
  }

  /** Adds to the cluster before the cursor. One that widens is written again, since it may now wrap. */
  private join(code: number, oldWidth: number, width: number): boolean {
    const buffer = this.core.buffers.active;
    const line = buffer.lines.get(buffer.y);
    if (width === oldWidth) {
      line.addCodepointToCell(buffer.x - width, code, width);
      return true;
    }
    const [first = 0, ...rest] = Array.from(
      line.getString(--buffer.x),
      (c) => c.codePointAt(0) ?? 0,
    );
    if (this.core.coreService.modes.insertMode) line.deleteCells(buffer.x, 1, buffer.getNullCell());
    else line.setCellFromCodepoint(buffer.x, 0, 1, this.handler._curAttrData);
    return (
      this.place(first, width) && [...rest, code].every((next) => this.join(next, width, width))
    );
  }

  /** Starts a cell at the cursor. Returns false for a wide one that neither fits nor may wrap. */
  private place(code: number, width: number): boolean {
    const buffer = this.core.buffers.active;
    const attributes = this.handler._curAttrData;
    const { modes, decPrivateModes } = this.core.coreService;
    const { cols } = this.leaving;
    if (buffer.x + width > cols) {
      if (decPrivateModes.wraparound) this.wrap();
      else buffer.x = cols - 1;
      if (buffer.x + width > cols) return false;
    }
    const { x } = buffer;
    const line = buffer.lines.get(buffer.y);
    if (x > 0 && line.getWidth(x - 1) === 2) line.setCellFromCodepoint(x - 1, 0, 1, attributes);
    if (modes.insertMode) line.insertCells(x, width, buffer.getNullCell(attributes));
    line.setCellFromCodepoint(x, code, width, attributes);
    if (width === 2) line.setCellFromCodepoint(x + 1, 0, 0, attributes);
    buffer.x += width;
    if (buffer.x < cols && line.getWidth(buffer.x) === 0)
      line.setCellFromCodepoint(buffer.x, 0, 1, attributes);
    return true;
  }

  private wrap(): void {
    const buffer = this.core.buffers.active;
    const line = buffer.lines.get(buffer.y);
    // The last column is left empty when a wide character does not fit in it.
    for (
      let x = buffer.x - (line.getWidth(buffer.x) ? 0 : 1);
      buffer.x < line.length && x < line.length;
      x++
    ) {
      line.setCellFromCodepoint(x, 0, 1, this.handler._curAttrData);
    }
    buffer.x = 0;
    if (buffer.y === buffer.scrollBottom) return this.scroll(this.handler._eraseAttrData(), true);
    buffer.y = Math.min(buffer.y + 1, this.terminal.rows - 1);
    buffer.lines.get(buffer.y)._isWrapped = true;
  }

  private printsPlainly(): boolean {
    const { _charsetService, coreService } = this.core;
    return !(
      this.handler._curAttrData.bg & EXTENDED ||
      _charsetService.charset ||
      coreService.modes.insertMode
    );
  }

  /** Takes lines of ASCII straight from the bytes, with no decoding or parsing. Returns where it stopped. */
  private parsePlain(bytes: Uint8Array, start: number): number {
    const { handler } = this;
    if (this.isInsideSequence || handler._utf8Decoder.interim[0] || !this.printsPlainly())
      return start;
    const buffer = this.core.buffers.active;
    let at = start;
    this.markCursorRow();
    while ((at = this.printAscii(bytes, at, bytes.length)) < bytes.length) {
      const byte = bytes[at++] ?? 0;
      if (byte >= 0x20 && byte < 0x7f) {
        this.place(byte, 1);
        handler._parser.precedingJoinState = nextClusterState(byte, 0);
        continue;
      }
      if (byte === CR) buffer.x = 0;
      else if (byte === LF) handler.lineFeed();
      else if (byte === TAB) handler.tab();
      else {
        at--;
        break;
      }
      handler._parser.precedingJoinState = 0;
    }
    this.markCursorRow();
    return at;
  }

  /** Writes ASCII over narrow cells, and leaves anything else to `place`. Returns where it stopped. */
  private printAscii(data: Uint8Array | Uint32Array, start: number, end: number): number {
    const { fg, bg } = this.handler._curAttrData;
    const buffer = this.core.buffers.active;
    let at = start;
    while (at < end && isAscii(data[at] ?? 0)) {
      if (buffer.x === this.leaving.cols && this.core.coreService.decPrivateModes.wraparound)
        this.wrap();
      const line = buffer.lines.get(buffer.y);
      const words = line._data;
      const from = at;
      const stop = Math.min(end, at + line.length - buffer.x);
      for (let word = buffer.x * LINE_WORDS; at < stop; at++, word += LINE_WORDS) {
        const code = data[at] ?? 0;
        if (!isAscii(code) || (words[word] ?? 0) >> WIDTH_SHIFT !== 1) break;
        words[word] = NARROW | code;
        words[word + 1] = fg;
        words[word + 2] = bg;
      }
      if (at === from) break;
      buffer.x += at - from;
      if (buffer.x > line.asciiEnd) line.asciiEnd = buffer.x;
      this.handler._parser.precedingJoinState = nextClusterState(data[at - 1] ?? 0, 0);
    }
    return at;
  }

  private markCursorRow(): void {
    const { y } = this.core.buffers.active;
    this.markChanged(y, y + 1);
  }

  /** The emulator's own table puts a marker on each linked row, and visits them all on every scroll. */
  private replaceLinks(): void {
    const links = this.core._oscLinkService;
    links.addLineToLink = () => {};
    links.registerLink = ({ id, uri }) => {
      if (uri.length + (id?.length ?? 0) > MAX_LINK_LENGTH) return 0;
      return `${id ? `id=${id}` : ''};${uri}`.replace(/[^ -~]+/g, encodeURIComponent);
    };
  }

  /** The emulator saves that text is underlined but not how, which leaves its pen at odds with itself. */
  private saveUnderlinesWithCursor(): void {
    const { handler, core } = this;
    const save = handler.saveCursor.bind(handler);
    const restore = handler.restoreCursor.bind(handler);
    handler.saveCursor = () => {
      core.buffers.active.savedCurAttrData.extended = handler._curAttrData.extended;
      return save();
    };
    handler.restoreCursor = () => {
      restore();
      const pen = handler._curAttrData;
      pen.extended = pen.extended.clone();
      pen.extended._ext =
        pen.fg & UNDERLINE ? core.buffers.active.savedCurAttrData.extended._ext : 0;
      pen.updateExtended();
      return true;
    };
  }

  private keepWhiteUnderlines(): void {
    const extract = this.handler._extractColor.bind(this.handler);
    this.handler._extractColor = (params, at, attributes) => {
      const taken = extract(params, at, attributes);
      const { extended } = attributes;
      if (params.params[at] === 58 && (extended._ext & COLOUR) === COLOUR) {
        extended._ext = (extended._ext & ~COLOUR) | WHITE_UNDERLINE;
      }
      return taken;
    };
  }
}

const isAscii = (code: number) => code >= 0x20 && code < 0x7f;

function underlineColour({ _ext }: Extended): number {
  const colour = _ext & COLOUR;
  return colour === WHITE_UNDERLINE ? COLOUR : colour === COLOUR ? 0 : colour;
}

function readStyle(fg: number, bg: number, extended: Extended | undefined, into: Style): Style {
  into.fg = fg | 0;
  into.link = (bg & EXTENDED && extended?._urlId) || '';
  into.bg = into.link ? bg : bg & ~EXTENDED;
  into.underline = 0;
  if (extended && fg & UNDERLINE && bg & EXTENDED) {
    const shape = (extended._ext >> UNDERLINE_SHAPE_SHIFT) & 7;
    into.underline = underlineColour(extended) | (shape > 1 ? shape << UNDERLINE_SHAPE_SHIFT : 0);
  }
  return into;
}

const cellStyle = { ...PLAIN };

function readLine(line: Line, row: Row): Row {
  const data = line._data;
  const { words } = row;
  let length = Math.min(line.length, row.cols);
  for (
    let at = (length - 1) * LINE_WORDS;
    at >= 0 && data[at] === NARROW && !data[at + 2];
    at -= LINE_WORDS
  )
    length--;
  let irregular = false;
  for (let x = 0, from = 0, to = 0; x < length; x++, from += LINE_WORDS, to += CELL_WORDS) {
    const content = data[from] ?? 0;
    const bg = data[from + 2] ?? 0;
    words[to] = content;
    words[to + 1] = data[from + 1] ?? 0;
    words[to + 2] = bg;
    words[to + 3] = 0;
    if ((content & ~CODE_POINT) === NARROW && content !== NARROW && !(bg & EXTENDED)) continue;
    if (content === NARROW) {
      // A cell that was erased shows only its background.
      words[to] = SPACE;
      words[to + 1] = 0;
      words[to + 2] = bg & COLOUR;
      continue;
    }
    irregular ||= content >> WIDTH_SHIFT !== 1;
    if (content & CLUSTER) row.clusters[x] = line._combined[x] ?? ' ';
    if (bg & EXTENDED) {
      row.set(x, content, readStyle(data[from + 1] ?? 0, bg, line._extendedAttrs[x], cellStyle));
    }
  }
  row.erase(length, row.length);
  row.length = length;
  row.wrapped = line._isWrapped;
  if (irregular) for (let x = 0; x <= length; x++) row.mend(x);
  return row;
}

/** The emulator keeps only a charset's table, so a scratch one is asked for the table of each letter. */
let charsetLetters: Map<Charset, string> | undefined;

function designators(charsets: Charset[]): string[] {
  return [0, 1, 2, 3].map((slot) => {
    if (!charsets[slot]) return 'B';
    charsetLetters ??= readCharsetLetters();
    return charsetLetters.get(charsets[slot]) ?? 'B';
  });
}

function readCharsetLetters(): Map<Charset, string> {
  const scratch = new headless.Terminal({ cols: 2, rows: 1, scrollback: 0 });
  const core = (scratch as unknown as { _core: Core })._core;
  const letters = new Map<Charset, string>();
  for (const letter of '0A4C5RQKYE6ZH7=') {
    core._inputHandler.parse(`\x1b(${letter}`);
    letters.set(core._charsetService.charset, letter);
  }
  scratch.dispose();
  return letters;
}
