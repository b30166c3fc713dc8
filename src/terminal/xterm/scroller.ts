import type { Terminal } from '@xterm/headless';
import type { Size } from '../../protocol/agent';
import { Row } from '../row';
import type { Scrollback } from '../scrollback';
import { lineOf, readLine } from './cells';
import type { Changes } from './changes';
import { type Attributes, type Core, coreOf, type Line } from './internals';

/**
 * Scrolls in the emulator's place, which so keeps no scrollback of its own: a row that leaves the
 * top of the screen goes to ours, and its memory is reused for the new row at the bottom.
 */
export class Scroller {
  private readonly core: Core;
  private leaving: Row;
  private blank: Uint32Array = new Uint32Array(0);

  constructor(
    private readonly terminal: Terminal,
    private readonly scrollback: Scrollback,
    private readonly changes: Changes,
  ) {
    this.core = coreOf(terminal);
    this.leaving = new Row(terminal.cols);
    this.core._bufferService.scroll = (erase, wrapped) => this.scroll(wrapped, erase);
  }

  /** Moves the rows between the margins up by one. */
  scroll(wrapped = false, erase: Attributes = this.core._inputHandler._eraseAttrData()): void {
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
    this.changes.scrolled(scrollTop, scrollBottom + 1);
  }

  /**
   * Reflows the screen together with the rows just over it, since a screen that grows takes rows
   * back. Whatever is over the screen afterwards returns to the scrollback.
   */
  resize({ cols, rows }: Size): void {
    const { core, terminal, scrollback } = this;
    const { normal } = core.buffers;
    const { lines } = normal;
    const options = core.optionsService.rawOptions;
    const oldCols = terminal.cols;
    const above = scrollback.takeNewest(rows * Math.ceil(cols / oldCols), oldCols);
    const all = [
      ...above.map((row) => lineOf(row, core)),
      ...Array.from({ length: lines.length }, (_, y) => lines.get(y)),
    ];
    // Room for every row to be broken into the narrowest pieces, so that the reflow trims nothing.
    options.scrollback = all.length * Math.ceil(oldCols / (cols - 1));
    lines.maxLength = options.scrollback + terminal.rows;
    lines.length = all.length;
    all.forEach((line, y) => lines.set(y, line));
    normal.ybase = normal.ydisp = above.length;
    normal.savedY += above.length;

    terminal.resize(cols, rows);
    core._inputHandler._parser.precedingJoinState = 0;

    this.leaving = new Row(cols);
    for (let y = 0; y < normal.ybase; y++) this.handOver(lines.get(y));
    lines.trimStart(normal.ybase);
    normal.savedY = Math.max(0, normal.savedY - normal.ybase);
    normal.ybase = normal.ydisp = options.scrollback = 0;
    lines.maxLength = lines.length = rows;
    if (cols !== oldCols) scrollback.rewrap(Math.max(oldCols, cols), cols);
    this.changes.mark();
  }

  private handOver(line: Line): void {
    const { scrollback } = this;
    if (scrollback.limit === 0) return;
    if (line._cacheValid) scrollback.pushAscii(line._data, line.asciiEnd, line._isWrapped);
    else scrollback.push(readLine(line, this.leaving));
  }
}
