// The private parts of @xterm/headless that we rely on, at the version that is pinned. Nothing
// outside this folder touches them, and test/terminal/xterm.test.ts compares all that the folder
// reads and replaces with a stock emulator.
import type { IFunctionIdentifier, Terminal } from '@xterm/headless';
import { LINKED } from '../style';

/** A cell of a line is its content, `fg` and `bg`. */
export const LINE_WORDS = 3;
/** In the emulator, the bit that we call LINKED says that a cell has `Extended` attributes. */
export const EXTENDED = LINKED;

export const coreOf = (terminal: Terminal) => (terminal as unknown as { _core: Core })._core;

export interface Extended {
  _ext: number;
  /** The emulator only stores and tests this, so it holds the link itself and needs no table. */
  _urlId: string | 0;
  clone(): Extended;
}

export interface Attributes {
  fg: number;
  bg: number;
  extended: Extended;
  updateExtended(): void;
}

export interface Line {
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

export type Charset = Record<string, string> | undefined;

export interface XtermBuffer {
  lines: {
    length: number;
    maxLength: number;
    _startIndex: number;
    get(y: number): Line;
    set(y: number, line: Line): void;
  };
  x: number;
  y: number;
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

export interface Core {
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
  _bufferService: {
    cols: number;
    rows: number;
    scroll(erase: Attributes, wrapped?: boolean): void;
  };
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
