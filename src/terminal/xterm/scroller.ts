import type { Terminal } from '@xterm/headless';
import { Row } from '../row';
import type { Scrollback } from '../scrollback';
import { readLine } from './cells';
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
    terminal: Terminal,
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

  private handOver(line: Line): void {
    const { scrollback } = this;
    if (scrollback.limit === 0) {
      if (scrollback.first < scrollback.end) scrollback.clear();
    } else if (line._cacheValid) {
      scrollback.pushAscii(line._data, line.asciiEnd, line._isWrapped);
    } else {
      if (this.leaving.cols !== line.length) this.leaving = new Row(line.length);
      scrollback.push(readLine(line, this.leaving));
    }
  }
}
