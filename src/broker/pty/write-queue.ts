import { AgentsError, codeOf } from '../../protocol/errors';
import { PendingInput } from '../../system/pending-input';

/** Node cannot wait for a PTY to become writable, so a full one is retried with backoff. */
const MAX_RETRY_MS = 100;
/** A program that is reading makes room within this. macOS takes 1 KiB at a time, so a timer would be too slow. */
const EAGER_MS = 1;
/** A program that is merely slow to take a paste is not reported. */
const BACKPRESSURE_AFTER_MS = 500;

interface Write {
  bytes: Uint8Array;
  written: number;
  resolve(): void;
  reject(error: Error): void;
}

/**
 * Writes to a non-blocking descriptor, in order. node-pty's own queue is unbounded, spins while
 * the program is not reading, and sends every key through the thread pool.
 */
export class WriteQueue {
  private readonly writes = new PendingInput<Write>();
  private timer?: NodeJS.Timeout;
  private immediate?: NodeJS.Immediate;
  private stalledMs = 0;
  /** Since when there has been no room. */
  private fullSince?: number;
  private backpressure = false;

  constructor(
    /** Gives the number of bytes taken, and throws EAGAIN when there is no room. */
    private readonly writeSome: (bytes: Uint8Array) => number,
    private readonly onBackpressure: (active: boolean) => void,
  ) {}

  write(bytes: Uint8Array): Promise<void> {
    return new Promise((resolve, reject) => {
      this.writes.checkRoomFor(bytes.length);
      this.writes.add({ bytes, written: 0, resolve, reject });
      if (this.writes.waiting.length === 1) this.flush();
    });
  }

  private flush(): void {
    try {
      for (let write; (write = this.writes.waiting[0]);) {
        write.written += this.writeSome(write.bytes.subarray(write.written));
        this.stalledMs = 0;
        this.fullSince = undefined;
        if (write.written === write.bytes.length) this.writes.take(1)[0]?.resolve();
      }
    } catch (error) {
      if (codeOf(error) === 'EAGAIN') return this.retryLater();
      return this.abandon();
    }
    this.setBackpressure(false);
  }

  /** Fails whatever is waiting: the terminal has closed. */
  abandon(): void {
    clearTimeout(this.timer);
    clearImmediate(this.immediate);
    const ended = new AgentsError('not_running', 'the program has ended');
    for (const write of this.writes.take()) write.reject(ended);
    this.setBackpressure(false);
  }

  private retryLater(): void {
    const now = performance.now();
    if (now - (this.fullSince ??= now) < EAGER_MS) {
      this.immediate = setImmediate(() => this.flush());
      return;
    }
    if (this.stalledMs >= BACKPRESSURE_AFTER_MS) this.setBackpressure(true);
    const delay = Math.min(Math.max(this.stalledMs, 1), MAX_RETRY_MS);
    this.timer = setTimeout(() => {
      this.stalledMs += delay;
      this.flush();
    }, delay);
  }

  private setBackpressure(active: boolean): void {
    if (active === this.backpressure) return;
    this.backpressure = active;
    this.onBackpressure(active);
  }
}
