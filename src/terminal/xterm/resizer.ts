import type { Terminal } from '@xterm/headless';
import type { Size } from '../../protocol/agent';
import { MAX_ROWS } from '../../protocol/limits';
import { Row } from '../row';
import type { Position, Scrollback } from '../scrollback';
import { lineOf, readLine } from './cells';
import { type Core, coreOf, type XtermBuffer } from './internals';

/** What a screen holds. The row of a position counts from its top, and may be above it. */
interface Content {
  rows: Row[];
  cursor: Position;
  saved: Position;
}

/**
 * Resizes in the emulator's place, which cuts the cursor's line and drops the rows under it. Here
 * the screen's text goes to the scrollback, is rewrapped with it, and comes back from its end.
 */
export class Resizer {
  private readonly core: Core;
  /** What did not fit at the last resize. It is good for the next, unless the program writes first. */
  cutOff?: { alternate?: Content; cursor: Position };

  constructor(
    private readonly terminal: Terminal,
    private readonly scrollback: Scrollback,
  ) {
    this.core = coreOf(terminal);
  }

  resize(size: Size): void {
    const { core, terminal, cutOff } = this;
    const { normal, alt, active } = core.buffers;
    const before = this.read(normal);
    if (cutOff) before.cursor = cutOff.cursor;
    const editing = active === normal && terminal.modes.bracketedPasteMode;
    const after = this.reflow(before, size, editing);
    const alternate = active === alt ? (cutOff?.alternate ?? this.read(alt)) : undefined;
    this.cutOff = { alternate, cursor: after.cursor };

    normal.lines.length = alt.lines.length = 0;
    terminal.resize(size.cols, size.rows);
    core._inputHandler._parser.precedingJoinState = 0;
    this.fill(normal, after);
    alt.lines.maxLength = size.rows;
    if (alternate) this.fill(alt, crop(alternate, size));
  }

  private reflow({ rows, cursor, saved }: Content, size: Size, editing: boolean): Content {
    const { scrollback, terminal } = this;
    const oldTop = scrollback.end;
    const used =
      Math.max(
        0,
        cursor.row,
        rows.findLastIndex((row) => row.textEnd() > 0),
      ) + 1;
    for (const [y, row] of rows.slice(0, used).entries()) {
      const typed = y === cursor.row ? Math.min(cursor.x, row.length) : 0;
      scrollback.keep(row, Math.max(row.textEnd(), typed));
    }
    const at = (y: number, x = 0) => ({ row: oldTop + Math.min(y, used - 1), x });
    const depth = editing ? this.depthInLine(oldTop + cursor.row) : 0;
    const places = [
      at(0),
      at(cursor.row, cursor.x),
      at(saved.row, saved.x),
      at(cursor.row - depth),
    ];
    const [top = at(0), moved = top, movedSaved = top, lineStart = top] =
      size.cols === terminal.cols ? places : scrollback.rewrap(size.cols, places);
    // A line editor redraws its line, and finds the start of it by going up as many rows as before.
    const caret = editing ? { row: lineStart.row + depth, x: cursor.x } : moved;

    // Text that reached the bottom stays there. Otherwise the top row stays, while the rest fits.
    const lowest = Math.max(scrollback.end, caret.row + 1) - size.rows;
    const first = Math.max(lowest, used === terminal.rows ? scrollback.first : top.row);
    return {
      rows: scrollback.take(first, size.cols),
      cursor: { row: caret.row - first, x: caret.x },
      saved: { row: movedSaved.row - first + Math.max(0, saved.row - used + 1), x: movedSaved.x },
    };
  }

  /** How many rows of its line are above this one. */
  private depthInLine(row: number): number {
    const most = Math.min(MAX_ROWS, row - this.scrollback.first);
    let depth = 0;
    while (depth < most && this.scrollback.isWrapped(row - depth)) depth++;
    return depth;
  }

  private read({ lines, x, y, savedX, savedY }: XtermBuffer): Content {
    const { cols, rows } = this.terminal;
    return {
      rows: Array.from({ length: rows }, (_, at) => readLine(lines.get(at), new Row(cols))),
      cursor: { row: y, x },
      saved: { row: savedY, x: savedX },
    };
  }

  private fill(buffer: XtermBuffer, { rows, cursor, saved }: Content): void {
    const { lines } = buffer;
    const { cols, rows: height } = this.terminal;
    const within = (row: number) => Math.max(0, Math.min(row, height - 1));
    lines.maxLength = height;
    lines.length = height;
    for (let y = 0; y < height; y++) lines.set(y, lineOf(rows[y], this.core));
    buffer.scrollTop = 0;
    buffer.y = within(cursor.row);
    // Only after a character in the last column does the cursor wait beyond it.
    buffer.x = Math.min(cursor.x, rows[buffer.y]?.length === cols ? cols : cols - 1);
    buffer.savedY = within(saved.row);
    buffer.savedX = Math.min(saved.x, cols - 1);
  }
}

/** The alternate screen is a picture, which its program draws again. The cursor's row stays in it. */
function crop({ rows, cursor, saved }: Content, size: Size): Content {
  const top = Math.max(0, cursor.row + 1 - size.rows);
  const cut = (whole: Row) => {
    const row = new Row(size.cols);
    row.length = Math.min(whole.length, size.cols);
    row.wrapped = whole.wrapped;
    row.copy(0, whole, 0, row.length);
    row.mend(row.length);
    return row;
  };
  return {
    rows: rows.slice(top, top + size.rows).map(cut),
    cursor: { row: cursor.row - top, x: Math.min(cursor.x, size.cols - 1) },
    saved: { row: saved.row - top, x: saved.x },
  };
}
