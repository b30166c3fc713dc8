/** Paces frames. It has no timer unless a frame has been asked for. */
export class FrameClock {
  private timer?: NodeJS.Timeout;
  private dueAt = Infinity;
  private lastFrameAt = -Infinity;

  constructor(private readonly frame: () => void) {}

  /** Asks for a frame `gapMs` after the last one. Requests in one turn of the loop share it. */
  request(gapMs: number): void {
    const dueAt = this.lastFrameAt + gapMs;
    if (this.timer && dueAt >= this.dueAt) return;
    this.dueAt = dueAt;
    clearTimeout(this.timer);
    this.timer = setTimeout(this.tick, Math.max(0, dueAt - performance.now()));
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private readonly tick = (): void => {
    this.timer = undefined;
    this.lastFrameAt = performance.now();
    this.frame();
  };
}
