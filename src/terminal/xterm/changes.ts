import { MAX_ROWS } from '../../protocol/limits';
import type { Scroll } from '../grid';

/** Which rows of a screen may have changed, and the latest run of scrolling among them. */
export class Changes {
  private from = 0;
  private to = MAX_ROWS;
  private scroll?: Scroll;

  mark(from = 0, to = MAX_ROWS): void {
    if (from < this.from) this.from = from;
    if (to > this.to) this.to = to;
  }

  scrolled(top: number, bottom: number): void {
    if (this.scroll?.top === top && this.scroll.bottom === bottom) this.scroll.count++;
    else this.scroll = { top, bottom, count: 1 };
    this.mark(top, bottom);
  }

  /** Gives them, and starts afresh. */
  take(): { from: number; to: number; scroll?: Scroll } {
    const { from, to, scroll } = this;
    this.from = MAX_ROWS;
    this.to = 0;
    this.scroll = undefined;
    return { from, to, scroll };
  }
}
