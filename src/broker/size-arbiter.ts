import type { Size } from '../protocol/agent';

/** Dragging a window's edge gives a size every few milliseconds, and each would redraw the program. */
const SETTLE_MS = 80;

/** Decides an agent's size among its clients: the one that typed last sets it. */
export class SizeArbiter {
  /** The last entry rules. */
  private sizes = new Map<object, Size>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly apply: (size: Size) => void) {}

  offer(client: object, size: Size, take: boolean): void {
    const first = this.sizes.size === 0;
    if (take) this.sizes.delete(client);
    if (take || this.sizes.has(client)) this.sizes.set(client, size);
    else this.sizes = new Map([[client, size], ...this.sizes]);
    if (first) this.settle();
    else this.settleSoon();
  }

  /** Called before the keys are written, so that the program handles them at the size that is seen. */
  typed(client: object): void {
    const size = this.sizes.get(client);
    if (!size) return;
    this.sizes.delete(client);
    this.sizes.set(client, size);
    this.settle();
  }

  leave(client: object): void {
    if (this.sizes.delete(client)) this.settleSoon();
  }

  dispose(): void {
    this.sizes.clear();
    clearTimeout(this.timer);
  }

  private settleSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.settle(), SETTLE_MS);
  }

  private settle(): void {
    clearTimeout(this.timer);
    const size = [...this.sizes.values()].at(-1);
    if (size) this.apply(size);
  }
}
