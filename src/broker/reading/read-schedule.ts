/** Lets the echo of a key go out first, and the rest of a redraw come in. */
const GATHER_MS = 5;
/** Caps the cost of a flood, and still notices a free line well within the gate's 150 ms. */
const MIN_INTERVAL_MS = 40;
/** A program can take over the terminal or change its flags just after its last output. */
const SETTLE_MS = 100;

/** When to read a screen: soon after it changes, at a capped rate, and once more when it has settled. */
export class ReadSchedule {
  private soon?: NodeJS.Timeout;
  private readonly settle: NodeJS.Timeout;
  private lastRead = -Infinity;

  constructor(private readonly read: (settled: boolean) => void) {
    this.settle = setTimeout(() => read(true), SETTLE_MS);
  }

  changed(): void {
    this.settle.refresh();
    if (this.soon) return;
    const wait = Math.max(GATHER_MS, this.lastRead + MIN_INTERVAL_MS - performance.now());
    this.soon = setTimeout(() => {
      this.soon = undefined;
      this.lastRead = performance.now();
      this.read(false);
    }, wait);
  }

  hurry(): void {
    this.lastRead = -Infinity;
  }

  dispose(): void {
    clearTimeout(this.soon);
    clearTimeout(this.settle);
  }
}
