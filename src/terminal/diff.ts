import type { Grid, Scroll } from './grid';
import type { Cursor } from './modes';
import type { ColourDepth } from './palette';
import { Pen } from './pen';
import { CLUSTER, CODE_POINT, NARROW, Row, SPACE, WIDE_TAIL } from './row';
import { worthScrolling } from './scrolls';
import { PLAIN, type Style } from './style';
import { isDisputed } from './widths';

/** Wrapping is off, so that a character wider than we think cannot push the frame down a row. */
const START = '\x1b[m\x1b]8;;\x1b\\\x1b[?7l\x1b[r\x1b[H\x1b[2J';
/** Undoes what a `Display` has done to the terminal's modes. */
export const RESTORE_DISPLAY = '\x1b[m\x1b]8;;\x1b\\\x1b[?7h\x1b[0 q\x1b[?25h';

/** A frame shorter than this arrives in one piece, and needs no guard against tearing. */
const SMALL_FRAME = 256;
/** Up to this many cells, writing them again is shorter than a sequence that moves over them. */
const SHORT_MOVE = 3;
/** From this many blanks on, erasing them and moving on is shorter than writing spaces. */
const LONG_BLANK = 10;
const UNKNOWN = -1;

/** What a terminal shows. It does no I/O: the caller writes what `update` returns, and nothing else. */
export class Display {
  private rows: Row[] = [];
  private cols = 0;
  private grid: Grid | undefined;
  private pen: Pen;
  /** The style that the pen was last given. */
  private readonly style = { ...PLAIN };
  private x = 0;
  private y = 0;
  private visible: boolean | undefined;
  private shape = 0;
  private out = '';

  constructor(private readonly depth: ColourDepth = 'truecolor') {
    this.pen = new Pen(depth);
  }

  /** The terminal may show anything now, so the next frame starts by clearing it. */
  invalidate(): void {
    this.rows = [];
  }

  /** The bytes that take the terminal from the last frame to this one. Without a cursor, it is hidden. */
  update(grid: Grid, cursor?: Cursor): string {
    const { cols, rows } = grid.size;
    if (rows !== this.rows.length || cols !== this.cols) this.start(cols, rows);
    if (grid !== this.grid) grid.touched.fill(1);
    this.grid = grid;
    for (const scroll of worthScrolling(grid, this.rows)) {
      this.scroll(scroll);
      grid.touched.fill(1, scroll.top, scroll.bottom);
    }
    for (let y = 0; y < rows; y++) {
      const next = grid.rows[y];
      const shown = this.rows[y];
      if (grid.touched[y] && next && shown) this.drawRow(y, shown, next);
    }
    grid.touched.fill(0);
    grid.scrolls.clear();

    const large = this.out.length > SMALL_FRAME;
    if (large && this.visible !== false) this.out = this.showCursor(false) + this.out;
    this.placeCursor(cursor);
    const { out } = this;
    this.out = '';
    return large ? `\x1b[?2026h${out}\x1b[?2026l` : out;
  }

  private start(cols: number, rows: number): void {
    this.rows = Array.from({ length: rows }, () => new Row(cols));
    this.cols = cols;
    this.pen = new Pen(this.depth);
    Object.assign(this.style, PLAIN);
    this.x = this.y = 0;
    this.grid = this.visible = undefined;
    this.out = START;
  }

  private placeCursor(cursor?: Cursor): void {
    const inside = cursor && cursor.x >= 0 && cursor.x < this.cols && this.rows[cursor.y];
    // Placed even when hidden: input methods and screen readers follow it.
    if (inside) this.moveTo(cursor.x, cursor.y, inside);
    const visible = Boolean(inside && cursor.visible);
    if (visible && cursor && cursor.shape !== this.shape) {
      this.shape = cursor.shape;
      this.out += `\x1b[${cursor.shape} q`;
    }
    if (visible !== this.visible) this.out += this.showCursor(visible);
  }

  private showCursor(visible: boolean): string {
    this.visible = visible;
    return visible ? '\x1b[?25h' : '\x1b[?25l';
  }

  private scroll({ top, bottom, count }: Scroll): void {
    this.setStyle(PLAIN);
    this.out += `\x1b[${top + 1};${bottom}r\x1b[${bottom}H${'\n'.repeat(count)}\x1b[r`;
    this.x = this.y = 0;
    const gone = this.rows.splice(top, count);
    for (const row of gone) row.erase(0, this.cols);
    this.rows.splice(bottom - count, 0, ...gone);
  }

  private drawRow(y: number, shown: Row, next: Row): void {
    /** Cells before this one may have been overwritten by a character of disputed width. */
    let spoiled = 0;
    let changed = false;
    for (let x = 0; x < this.cols; x++) {
      if (x >= spoiled && (x = next.firstDifference(shown, x)) === this.cols) break;
      changed = true;
      const content = next.content(x);
      if (content === WIDE_TAIL) continue;
      this.moveTo(x, y, next);
      const erased = content === SPACE ? this.eraseBlanks(x, shown, next) : 0;
      if (erased) {
        x += erased - 1;
        continue;
      }
      if (!next.hasStyle(x, this.style)) this.out += this.pen.change(next.style(x, this.style));
      const width = next.width(x);
      if (content & CLUSTER || isDisputed(content & CODE_POINT)) {
        const chars = next.chars(x);
        // Erased first, in case the terminal draws it narrower.
        this.out += width === 2 ? `\x1b[2X${chars}` : chars;
        this.x = UNKNOWN;
        spoiled = Math.max(spoiled, x + 2 * (content & CLUSTER ? chars.length : 1));
      } else {
        this.out += String.fromCharCode(content & CODE_POINT);
        // Terminals differ on where the cursor is after the last column.
        this.x = x + width < this.cols ? x + width : UNKNOWN;
      }
    }
    if (changed) shown.copy(0, next, 0, this.cols);
  }

  /** Erases the blanks from `x` on if that is shorter than writing them, and returns how many. */
  private eraseBlanks(x: number, shown: Row, next: Row): number {
    let end = x;
    let changes = 0;
    for (; end < this.cols && next.isBlank(end); end++)
      if (!shown.isBlank(end)) changes = end + 1 - x;
    const toEnd = end === this.cols;
    if (changes < (toEnd ? SHORT_MOVE : LONG_BLANK)) return 0;
    this.setStyle(PLAIN);
    this.out += toEnd ? '\x1b[K' : `\x1b[${changes}X`;
    return toEnd ? end - x : changes;
  }

  private setStyle(style: Readonly<Style>): void {
    this.out += this.pen.change(Object.assign(this.style, style));
  }

  /** `row` is what row `y` shows to the left of `x`. */
  private moveTo(x: number, y: number, row: Row): void {
    if (x === this.x && y === this.y) return;
    if (y === this.y) this.out += this.moveInRow(x, row);
    else if (x === 0) this.out += y === this.y + 1 ? '\r\n' : `\x1b[${y + 1}H`;
    else this.out += `\x1b[${y + 1};${x + 1}H`;
    this.x = x;
    this.y = y;
  }

  private moveInRow(x: number, row: Row): string {
    if (x === 0) return '\r';
    const distance = x - this.x;
    if (this.x === UNKNOWN || distance < -SHORT_MOVE) return `\x1b[${x + 1}G`;
    if (distance < 0) return '\b'.repeat(-distance);
    let rewritable = distance <= SHORT_MOVE;
    for (let at = this.x; rewritable && at < x; at++) {
      rewritable = (row.content(at) & ~0x7f) === NARROW && row.hasStyle(at, this.style);
    }
    if (rewritable) return row.text(this.x, x);
    return distance === 1 ? '\x1b[C' : `\x1b[${distance}C`;
  }
}
