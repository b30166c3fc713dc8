import headless, { type IFunctionIdentifier, type Terminal } from '@xterm/headless';
import type { Size } from '../../protocol/agent';
import type { Cursor } from '../modes';
import type { Row } from '../row';
import type { Scrollback } from '../scrollback';
import { keepLinksInCells, keepWhiteUnderlines, saveUnderlinesWithCursor } from './attributes';
import { readLine } from './cells';
import { Changes } from './changes';
import { type BufferName, type Core, coreOf, type Params } from './internals';
import { Printer } from './printer';
import { Resizer } from './resizer';
import { Scroller } from './scroller';
import { type BufferState, bufferState, type CursorState, cursorState } from './state';

export type { BufferName, BufferState, CursorState };

/** The emulator keeps four bytes for each byte of the largest write that it has parsed. */
const PARSE_SLICE_BYTES = 4096;

/** A headless xterm that parses at once, and keeps its history in `scrollback`. The way into this folder. */
export class Xterm {
  readonly terminal: Terminal;
  readonly changes = new Changes();
  private readonly core: Core;
  private readonly handler: Core['_inputHandler'];
  private readonly scroller: Scroller;
  private readonly printer: Printer;
  private readonly resizer: Resizer;

  constructor(size: Size, scrollback: Scrollback) {
    this.terminal = new headless.Terminal({
      ...size,
      scrollback: 0,
      allowProposedApi: true,
      logLevel: 'off',
      vtExtensions: { kittyKeyboard: true },
      windowOptions: { pushTitle: true, popTitle: true },
    });
    this.core = coreOf(this.terminal);
    this.handler = this.core._inputHandler;
    this.scroller = new Scroller(this.terminal, scrollback, this.changes);
    this.printer = new Printer(this.core, this.scroller, this.changes);
    this.resizer = new Resizer(this.terminal, scrollback);
    this.terminal.onRender(({ start, end }) => this.changes.mark(start, end + 1));
    keepLinksInCells(this.core);
    keepWhiteUnderlines(this.core);
    saveUnderlinesWithCursor(this.core);
  }

  parse(bytes: Uint8Array): void {
    if (bytes.length > 0) this.resizer.cutOff = undefined;
    for (let at = 0; (at = this.printer.printLines(bytes, at)) < bytes.length;) {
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
    for (let i = 0; i < count; i++) this.scroller.scroll();
  }

  resize(size: Size): void {
    this.resizer.resize(size);
    this.changes.mark();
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

  cursorState(): CursorState {
    return cursorState(this.core);
  }

  bufferState(name: BufferName): BufferState {
    return bufferState(this.core, name);
  }

  isWrapped(y: number): boolean {
    return this.core.buffers.active.lines.get(y)._isWrapped;
  }

  readRow(y: number, row: Row, name = this.active): Row {
    return readLine(this.core.buffers[name].lines.get(y), row);
  }
}
