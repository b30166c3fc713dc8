/** Lets the echo of a key go out first, and the rest of a redraw come in. */
const GATHER_MS = 5;
/** Caps the cost of a flood, and still notices a free line well within the gate's 150 ms. */
const MIN_INTERVAL_MS = 40;
/** For output that has long read the same, such as a log or a spinner, while nothing waits for it. */
const RELAXED = { afterMs: 1500, intervalMs: 200 };
/** A program can take over the terminal or change its flags just after its last output. */
const SETTLE_MS = 100;

/** When to read a screen: soon after it changes, at a capped rate, and once more when it has settled. */
export class ReadSchedule {
  private soon?: NodeJS.Timeout;
  private readonly settle: NodeJS.Timeout;
  private lastRead = -Infinity;
  private stirredAt = performance.now();
  private isRelaxed = false;

  constructor(
    private readonly read: (settled: boolean) => void,
    private readonly isAwaited: () => boolean = () => false,
  ) {
    this.settle = setTimeout(() => read(true), SETTLE_MS);
  }

  changed(): void {
    this.settle.refresh();
    if (this.soon) return;
    const now = performance.now();
    this.isRelaxed = now - this.stirredAt > RELAXED.afterMs && !this.isAwaited();
    const interval = this.isRelaxed ? RELAXED.intervalMs : MIN_INTERVAL_MS;
    const wait = Math.max(GATHER_MS, this.lastRead + interval - now);
    this.soon = setTimeout(() => {
      this.soon = undefined;
      this.lastRead = performance.now();
      this.read(false);
    }, wait);
  }

  hurry(): void {
    this.lastRead = -Infinity;
    this.stir();
  }

  /** Something has happened, so more may. */
  stir(): void {
    this.stirredAt = performance.now();
    if (!this.isRelaxed || !this.soon) return;
    clearTimeout(this.soon);
    this.soon = undefined;
    this.changed();
  }

  dispose(): void {
    clearTimeout(this.soon);
    clearTimeout(this.settle);
  }
}
