import { EventEmitter } from 'node:events';
import type { Size } from '../protocol/agent';
import { KIB } from '../protocol/limits';
import { clampCounts, pieceLength } from './cost';
import type { Grid, Rect } from './grid';
import type { Cursor, Modes } from './modes';
import { CURSOR, OwnColours } from './own-colours';
import {
  answerQueries,
  type Colours,
  DEFAULT_CELL_PIXELS,
  DEFAULT_COLOURS,
  respellQueries,
} from './replies';
import { type Cell, Row } from './row';
import { decodeScreen, encodeScreen } from './saved-screen';
import { Scrollback } from './scrollback';
import { type Announce, type SignalEvents, Signals } from './signals';
import { snapshotOf } from './snapshot';
import { longStrings, WholeSequences } from './whole-sequences';
import { Xterm } from './xterm/xterm';

export type { Cell, Colours, Cursor, Modes };

export interface ScreenOptions {
  size: Size;
  /** How many rows to keep above the screen. */
  scrollback: number;
  /** Takes the answers to the program's queries. Without it the screen is a viewer, and is silent. */
  onReply?: (data: string) => void;
}

export interface HistoryRow {
  ansi: string;
  /** Whether this row continues the one above it. */
  wrapped: boolean;
}

/** More than any title, link or status that is kept. */
const PARSED_STRING_BYTES = 32 * KIB;
const STRING_TERMINATOR = Buffer.from('\x1b\\');
const FULL_RESET = Buffer.from('\x1bc');

/**
 * What a program has drawn, and the modes that it has set. A row is addressed by `y`, where 0 is
 * the top of the screen and scrollback is negative, or by its number, which output never changes.
 */
export class Screen extends EventEmitter<SignalEvents> {
  /** What the program is told when it asks. */
  colours = DEFAULT_COLOURS;
  cellPixels = DEFAULT_CELL_PIXELS;

  private readonly xterm: Xterm;
  private readonly scrollback: Scrollback;
  private readonly signals: Signals;
  private readonly ownColours: OwnColours;
  private sequences = new WholeSequences();
  /** The row that was read last, kept because callers go through a row cell by cell. */
  private row: Row;
  private rowY: number | undefined;

  constructor({ size, scrollback, onReply }: ScreenOptions) {
    super();
    this.scrollback = new Scrollback(scrollback);
    this.xterm = new Xterm(size, this.scrollback);
    this.row = new Row(size.cols);
    this.signals = new Signals(this.xterm, this.announce, onReply);
    this.ownColours = new OwnColours(this.xterm);
    clampCounts(this.xterm);
    this.followClearing();
    if (onReply) answerQueries(this.xterm, this, this.ownColours, onReply);
  }

  /**
   * Parses at once, but holds back an unfinished character or escape sequence. Returns what it did
   * parse: a snapshot followed by every later return value makes a copy of this screen.
   */
  write(data: Uint8Array | string): Uint8Array {
    const whole = this.sequences.take(Buffer.isBuffer(data) ? data : Buffer.from(data));
    this.parse(whole);
    this.rowY = undefined;
    if (!this.xterm.isInsideSequence) return whole;
    // A malformed sequence is ended here, since a snapshot could not carry half of one.
    this.xterm.parse(STRING_TERMINATOR);
    return Buffer.concat([whole, STRING_TERMINATOR]);
  }

  /** Like `write`, but stops soon after `deadline`, by `performance.now`, with some bytes taken. */
  writeUntil(bytes: Uint8Array, deadline: number): { whole: Uint8Array; taken: number } {
    const step = pieceLength(bytes, this.size);
    if (bytes.length <= step) return { whole: this.write(bytes), taken: bytes.length };
    const parsed: Uint8Array[] = [];
    let at = 0;
    do parsed.push(this.write(bytes.subarray(at, (at += step))));
    while (at < bytes.length && performance.now() < deadline);
    return { whole: Buffer.concat(parsed), taken: Math.min(at, bytes.length) };
  }

  /** Rewraps the lines, which renumbers rows. A viewer lacks the scrollback, so it needs a new snapshot. */
  resize(size: Size): void {
    const old = this.size;
    if (size.cols === old.cols && size.rows === old.rows) return;
    this.xterm.resize(size);
    this.row = new Row(size.cols);
    this.rowY = undefined;
  }

  /** Back to a new terminal of the same size. */
  reset(): void {
    this.sequences = new WholeSequences();
    this.write(FULL_RESET);
  }

  dispose(): void {
    this.xterm.terminal.dispose();
    this.scrollback.clear();
    this.removeAllListeners();
  }

  /** The screen and every mode, without the scrollback, as bytes for a reset terminal of this size. */
  snapshot(): string {
    return this.ownColours.sequences() + snapshotOf(this.xterm, this.modes, this.title);
  }

  /** All of it, for `load`. The parts are to be joined, and are good only until the next write. */
  save(): Uint8Array[] {
    const { size, programStatus } = this;
    const output = Buffer.concat([Buffer.from(this.snapshot()), ...this.sequences.unfinished]);
    return encodeScreen({ size, programStatus, output, ...this.scrollback.save() });
  }

  /** Becomes the screen that was saved, at that size. Throws if the bytes are not such a screen. */
  load(bytes: Buffer): void {
    const { size, programStatus, output, extent, pages } = decodeScreen(bytes);
    this.resize(size);
    this.reset();
    this.write(output);
    this.signals.programStatus = programStatus;
    this.scrollback.load(extent, pages);
  }

  /** Takes as its history all that an earlier screen holds, but the alternate screen. */
  continueBelow(earlier: Screen): void {
    const { scrollback } = this;
    const { extent, pages } = earlier.scrollback.save();
    scrollback.load(extent, pages);
    const { cols, rows } = earlier.size;
    const shown = Array.from({ length: rows }, (_, y) =>
      earlier.xterm.readRow(y, new Row(cols), 'normal'),
    );
    const used = shown.findLastIndex((row) => row.textEnd() > 0) + 1;
    for (const row of shown.slice(0, used)) scrollback.keep(row);
    if (cols !== this.size.cols) scrollback.rewrap(this.size.cols, []);
    this.rowY = undefined;
  }

  get title(): string {
    return this.signals.title;
  }

  /** The last OSC 7501 report, such as `state=idle:app=codex`. */
  get programStatus(): string | null {
    return this.signals.programStatus;
  }

  get size(): Size {
    const { cols, rows } = this.xterm.terminal;
    return { cols, rows };
  }

  get cursor(): Cursor {
    const { cursor } = this.xterm;
    const colour = this.ownColours.get(CURSOR);
    return colour === undefined ? cursor : { ...cursor, colour };
  }

  get modes(): Modes {
    const { modes } = this.xterm.terminal;
    return {
      alternate: this.xterm.active === 'alt',
      bracketedPaste: modes.bracketedPasteMode,
      focusReports: modes.sendFocusMode,
      applicationCursor: modes.applicationCursorKeysMode,
      applicationKeypad: modes.applicationKeypadMode,
      mouseTracking: modes.mouseTrackingMode,
      mouseEncoding: this.xterm.hasSgrMouse ? 'sgr' : 'default',
      kittyFlags: this.xterm.kittyFlags,
      modifyOtherKeys: this.signals.modifyOtherKeys,
      synchronized: modes.synchronizedOutputMode,
    };
  }

  /** The number of the oldest row that is kept. */
  get firstRow(): number {
    return this.scrollback.first;
  }

  /** The number of the top row of the screen. */
  get topRow(): number {
    return this.scrollback.end;
  }

  /** A place outside the screen and its scrollback reads as blank. */
  cell(x: number, y: number): Cell {
    return this.read(y).cell(x);
  }

  /** Without trailing blanks. */
  rowText(y: number): string {
    const row = this.read(y);
    return row.text(0, row.textEnd());
  }

  /** The column after the last cell that was written, even with a space, and not erased since. */
  writtenCols(y: number): number {
    return this.read(y).length;
  }

  /** Whether this row continues the one above it. */
  isWrapped(y: number): boolean {
    if (y >= 0) return y < this.xterm.terminal.rows && this.xterm.isWrapped(y);
    return this.topRow + y >= this.firstRow && this.scrollback.isWrapped(this.topRow + y);
  }

  /** Those of the rows numbered `from` onward that exist. Each starts and ends in the plain style. */
  history(from: number, count: number): HistoryRow[] {
    return this.mapRows(from, count, (row, continued) => ({
      ansi: row.ansi(continued ? row.length : row.inkEnd()),
      wrapped: row.wrapped,
    }));
  }

  /** The same as plain text. A row keeps its trailing spaces only if the next one continues it. */
  lines(from: number, count: number): string[] {
    return this.mapRows(from, count, (row, continued) =>
      row.text(0, continued ? row.length : row.textEnd()),
    );
  }

  /** Draws the part of the screen that starts at `origin` into `rect`, and blanks what is left of it. */
  paint(grid: Grid, rect: Rect, origin = { x: 0, y: 0 }): void {
    this.xterm.changes.mark();
    this.paintChanges(grid, rect, origin);
  }

  /** Like `paint`, but only the rows that may have changed since either was last called. */
  paintChanges(grid: Grid, rect: Rect, origin = { x: 0, y: 0 }): void {
    const { from, to, scroll } = this.xterm.changes.take();
    for (let y = Math.max(from, origin.y); y < Math.min(to, origin.y + rect.rows); y++) {
      grid.drawRow(
        rect.x,
        rect.y + y - origin.y,
        rect.cols,
        this.ownColours.apply(this.read(y)),
        origin.x,
      );
    }
    if (!scroll) return;
    const toGrid = (y: number) => rect.y + Math.max(0, Math.min(rect.rows, y - origin.y));
    const { top, bottom, count } = scroll;
    grid.noteScroll({ top: toGrid(top), bottom: toGrid(bottom), count });
  }

  /** The emulator would take a third of a second over an image or a large copy, so it gets their start. */
  private parse(whole: Buffer): void {
    if (whole.length <= PARSED_STRING_BYTES) return this.xterm.parse(respellQueries(whole));
    let at = 0;
    for (const [start, end] of longStrings(whole, PARSED_STRING_BYTES)) {
      this.xterm.parse(respellQueries(whole.subarray(at, start)));
      const copied = this.signals.hearLongCopy(whole.subarray(start, end + 1));
      this.xterm.parse(whole.subarray(start, start + (copied ? 2 : PARSED_STRING_BYTES)));
      at = end;
    }
    this.xterm.parse(respellQueries(whole.subarray(at)));
  }

  private read(y: number): Row {
    const { row } = this;
    if (y === this.rowY) return row;
    this.rowY = y;
    if (y >= 0 && y < this.xterm.terminal.rows) return this.xterm.readRow(y, row);
    if (y < 0 && this.topRow + y >= this.firstRow)
      return this.scrollback.read(this.topRow + y, row);
    row.erase(0, row.length);
    row.length = 0;
    row.wrapped = false;
    return row;
  }

  private mapRows<T>(from: number, count: number, map: (row: Row, continued: boolean) => T): T[] {
    const start = Math.max(from, this.firstRow) - this.topRow;
    const end = Math.min(from + count - this.topRow, this.size.rows);
    return Array.from({ length: end - start }, (_, i) =>
      map(this.read(start + i), this.isWrapped(start + i + 1)),
    );
  }

  /** A listener may read the screen, which has changed since the write began. */
  private readonly announce: Announce = (event, ...args) => {
    this.rowY = undefined;
    this.emit<keyof SignalEvents>(event, ...args);
  };

  /** The parts of erasing the history, and of a full reset, that the emulator cannot do. */
  private followClearing(): void {
    const { xterm, scrollback } = this;
    xterm.onCsi({ final: 'J' }, ({ params }) => {
      if (params[0] === 3 && xterm.active === 'normal') scrollback.clear();
      return false;
    });
    xterm.terminal.parser.registerEscHandler({ final: 'c' }, () => {
      xterm.setPrivateMode(25, true);
      xterm.terminal.options.convertEol = false;
      xterm.changes.mark();
      this.signals.reset();
      this.ownColours.reset();
      scrollback.clear();
      return false;
    });
  }
}
