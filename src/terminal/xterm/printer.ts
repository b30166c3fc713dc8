import { NARROW, WIDTH_SHIFT } from '../row';
import { clusterWidth, hasJoined, isDropped, nextClusterState } from '../widths';
import type { Changes } from './changes';
import { type Core, EXTENDED, LINE_WORDS } from './internals';
import type { Scroller } from './scroller';

const TAB = 0x09;
const LF = 0x0a;
const CR = 0x0d;
const SOFT_HYPHEN = 0xad;

const isAscii = (code: number) => code >= 0x20 && code < 0x7f;

/**
 * Puts characters on the screen in the emulator's place. Its own way is slower, and misplaces a
 * cluster that widens at the margin.
 */
export class Printer {
  private readonly handler: Core['_inputHandler'];

  constructor(
    private readonly core: Core,
    private readonly scroller: Scroller,
    private readonly changes: Changes,
  ) {
    this.handler = core._inputHandler;
    this.handler.print = (data, start, end) => this.print(data, start, end);
  }

  /** Takes lines of ASCII straight from the bytes, with no decoding or parsing. Returns where it stopped. */
  printLines(bytes: Uint8Array, start: number): number {
    const { handler } = this;
    if (handler._parser.currentState || handler._utf8Decoder.interim[0] || !this.printsPlainly())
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
    const { cols } = this.core._bufferService;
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
    if (buffer.y === buffer.scrollBottom) return this.scroller.scroll(true);
    buffer.y = Math.min(buffer.y + 1, this.core._bufferService.rows - 1);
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

  /** Writes ASCII over narrow cells, and leaves anything else to `place`. Returns where it stopped. */
  private printAscii(data: Uint8Array | Uint32Array, start: number, end: number): number {
    const { fg, bg } = this.handler._curAttrData;
    const buffer = this.core.buffers.active;
    let at = start;
    while (at < end && isAscii(data[at] ?? 0)) {
      if (
        buffer.x === this.core._bufferService.cols &&
        this.core.coreService.decPrivateModes.wraparound
      )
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
    this.changes.mark(y, y + 1);
  }
}
