import { EventEmitter } from 'node:events';
import type { Size } from '../protocol/agent';
import { MAX_ROWS } from '../protocol/limits';
import { printableLine } from '../protocol/text';
import type { Grid, Rect } from './grid';
import type { Cursor, Modes } from './modes';
import {
  answerQueries,
  type Colours,
  DEFAULT_COLOURS,
  REFUSED_MODES,
  respellQueries,
} from './replies';
import { type Cell, Row } from './row';
import { Scrollback } from './scrollback';
import { snapshotOf } from './snapshot';
import { WholeSequences } from './whole-sequences';
import { Xterm } from './xterm';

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

/** Fired in the middle of a write, so the cursor is where the sequence stood. */
interface ScreenEvents {
  /** Any OSC string but those for links, colours and the clipboard. */
  osc: [id: number, data: string];
  /** A private mode has been set or reset. */
  mode: [mode: number, set: boolean];
  clipboard: [base64: string];
  bell: [];
}

const MAX_TITLE_LENGTH = 512;
const MAX_STATUS_LENGTH = 4096;
const STRING_TERMINATOR = Buffer.from('\x1b\\');
const FULL_RESET = Buffer.from('\x1bc');

/**
 * What a program has drawn, and the modes that it has set. A row is addressed by `y`, where 0 is
 * the top of the screen and scrollback is negative, or by its number, which output never changes.
 */
export class Screen extends EventEmitter<ScreenEvents> {
  /** What the program is told when it asks. */
  colours = DEFAULT_COLOURS;
  title = '';
  /** The last OSC 7501 report, such as `state=idle:app=codex`. */
  programStatus: string | null = null;

  private readonly xterm: Xterm;
  private readonly scrollback: Scrollback;
  private sequences = new WholeSequences();
  private modifyOtherKeys = 0;
  /** The row that was read last, kept because callers go through a row cell by cell. */
  private row: Row;
  private rowY: number | undefined;

  constructor({ size, scrollback, onReply }: ScreenOptions) {
    super();
    this.scrollback = new Scrollback(scrollback);
    this.xterm = new Xterm(size, this.scrollback);
    this.row = new Row(size.cols);

    this.clampCounts();
    this.followModes();
    this.followStrings(onReply);
    if (onReply) answerQueries(this.xterm, this, onReply);
  }

  /**
   * Parses at once, but holds back an unfinished character or escape sequence. Returns what it did
   * parse: a snapshot followed by every later return value makes a copy of this screen.
   */
  write(data: Uint8Array | string): Uint8Array {
    const whole = this.sequences.take(
      typeof data === 'string'
        ? Buffer.from(data)
        : Buffer.from(data.buffer, data.byteOffset, data.length),
    );
    this.xterm.parse(respellQueries(whole));
    this.rowY = undefined;
    if (!this.xterm.isInsideSequence) return whole;
    // A malformed sequence is ended here, since a snapshot could not carry half of one.
    this.xterm.parse(STRING_TERMINATOR);
    return Buffer.concat([whole, STRING_TERMINATOR]);
  }

  /** Rewraps the lines, which renumbers rows. A viewer lacks the scrollback, so it needs a new snapshot. */
  resize(size: Size): void {
    const old = this.size;
    if (size.cols === old.cols && size.rows === old.rows) return;
    const { scrollback } = this;
    const above = scrollback.takeNewest(size.rows * Math.ceil(size.cols / old.cols), old.cols);
    this.xterm.resize(size, above);
    if (size.cols !== old.cols) scrollback.rewrap(Math.max(old.cols, size.cols), size.cols);
    this.row = new Row(size.cols);
    this.rowY = undefined;
    this.xterm.markChanged(0, MAX_ROWS);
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
    return snapshotOf(this.xterm, this.modes, this.title);
  }

  get size(): Size {
    const { cols, rows } = this.xterm.terminal;
    return { cols, rows };
  }

  get cursor(): Cursor {
    return this.xterm.cursor;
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
      modifyOtherKeys: this.modifyOtherKeys,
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

  /** Whether this row continues the one above it. */ isWrapped(y: number): boolean {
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
    this.xterm.markChanged(0, origin.y + rect.rows);
    this.paintChanges(grid, rect, origin);
  }

  /** Like `paint`, but only the rows that may have changed since either was last called. */
  paintChanges(grid: Grid, rect: Rect, origin = { x: 0, y: 0 }): void {
    const { from, to, scroll } = this.xterm.takeChanges();
    for (let y = Math.max(from, origin.y); y < Math.min(to, origin.y + rect.rows); y++) {
      grid.drawRow(rect.x, rect.y + y - origin.y, rect.cols, this.read(y), origin.x);
    }
    if (!scroll) return;
    const toGrid = (y: number) => rect.y + Math.max(0, Math.min(rect.rows, y - origin.y));
    const { top, bottom, count } = scroll;
    grid.scrolls.set(`${rect.x},${rect.y}`, { top: toGrid(top), bottom: toGrid(bottom), count });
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
  private announce<K extends keyof ScreenEvents>(event: K, ...args: ScreenEvents[K]): void {
    this.rowY = undefined;
    this.emit<keyof ScreenEvents>(event, ...args);
  }

  /** The emulator loops as often as a count says, although more than a screenful changes nothing. */
  private clampCounts(): void {
    const { xterm } = this;
    const { terminal } = xterm;
    const clamp = (finals: string, limit: () => number) => {
      for (const final of finals) {
        xterm.onCsi({ final }, ({ params }) => {
          params[0] = Math.min(params[0] ?? 0, limit());
          return false;
        });
      }
    };
    clamp('LMT^', () => terminal.rows);
    clamp('IZ', () => terminal.cols);
    clamp('b', () => terminal.cols * terminal.rows);
    // Scrolled as by line feeds, so that the rows reach the scrollback.
    xterm.onCsi({ final: 'S' }, ({ params }) => {
      const [top, bottom] = xterm.margins;
      xterm.scrollUp(Math.min(params[0] || 1, bottom - top + 1));
      return true;
    });
  }

  private followModes(): void {
    const { xterm } = this;
    const { terminal } = xterm;
    for (const [final, set] of [
      ['h', true],
      ['l', false],
    ] as const) {
      xterm.onCsi({ prefix: '?', final }, ({ params, length }) => {
        for (const mode of params.subarray(0, length)) {
          if (!REFUSED_MODES.includes(mode)) xterm.setPrivateMode(mode, set);
          this.announce('mode', mode, set);
        }
        return true;
      });
    }
    xterm.onCsi({ prefix: '>', final: 'm' }, ({ params, length }) => {
      const level = length > 1 ? (params[1] ?? 0) : 0;
      if (params[0] === 4 || (params[0] === 0 && length === 1))
        this.modifyOtherKeys = Math.min(level, 2);
      return true;
    });
    xterm.onCsi({ prefix: '>', final: 'n' }, ({ params }) => {
      if (params[0] === 4) this.modifyOtherKeys = 0;
      return true;
    });
    xterm.onCsi({ final: 'J' }, ({ params }) => {
      if (params[0] === 3 && xterm.active === 'normal') this.scrollback.clear();
      return false;
    });
    // What the emulator's own full reset leaves as it was.
    terminal.parser.registerEscHandler({ final: 'c' }, () => {
      xterm.setPrivateMode(25, true);
      terminal.options.convertEol = false;
      this.modifyOtherKeys = 0;
      this.title = '';
      this.programStatus = null;
      this.scrollback.clear();
      this.xterm.markChanged(0, MAX_ROWS);
      return false;
    });
  }

  private followStrings(reply?: (data: string) => void): void {
    const { terminal } = this.xterm;
    terminal.onBell(() => this.announce('bell'));
    terminal.onTitleChange(
      (title) => (this.title = printableLine(title.slice(0, MAX_TITLE_LENGTH))),
    );
    for (const id of [0, 2]) {
      terminal.parser.registerOscHandler(id, (data) => {
        this.announce('osc', id, data.slice(0, MAX_TITLE_LENGTH));
        return false;
      });
    }
    // A program may write the clipboard. Its request to read it, `?`, is never answered.
    terminal.parser.registerOscHandler(52, (data) => {
      const base64 = data.slice(data.indexOf(';') + 1);
      if (/^[A-Za-z0-9+/]+={0,2}$/.test(base64)) {
        this.announce('clipboard', Buffer.from(base64, 'base64').toString('base64'));
      }
      return true;
    });
    this.xterm.onOtherOsc((id, data) => {
      // Claude Code reports its state only to a terminal that echoes this question.
      if (id === 7501 && data === '?') return reply?.('\x1b]7501;?\x1b\\');
      // A report with an id is about one of the program's background tasks.
      if (id === 7501 && !/(^|:)id=/.test(data))
        this.programStatus = data.slice(0, MAX_STATUS_LENGTH);
      this.announce('osc', id, data);
    });
  }
}
