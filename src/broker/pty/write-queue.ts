import { AgentsError, codeOf } from '../../protocol/errors';
import { INPUT_OVERHEAD_BYTES, MAX_PENDING_INPUT_BYTES } from '../../protocol/limits';

/** Node cannot wait for a PTY to become writable, so a full one is retried with backoff. */
const MAX_RETRY_MS = 100;
/** A program that is merely slow to take a paste is not reported. */
const BACKPRESSURE_AFTER_MS = 500;

interface Write {
  rest: Uint8Array;
  resolve(): void;
  reject(error: Error): void;
}

/**
 * Writes to a non-blocking descriptor, in order. node-pty's own queue is unbounded, spins while
 * the program is not reading, and sends every key through the thread pool.
 */
export class WriteQueue {
  private readonly writes: Write[] = [];
  private pendingBytes = 0;
  private timer?: NodeJS.Timeout;
  private stalledMs = 0;
  private backpressure = false;

  constructor(
    /** Gives the number of bytes taken, and throws EAGAIN when there is no room. */
    private readonly writeSome: (bytes: Uint8Array) => number,
    private readonly onBackpressure: (active: boolean) => void,
  ) {}

  write(bytes: Uint8Array): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.pendingBytes + bytes.length > MAX_PENDING_INPUT_BYTES) {
        throw new AgentsError('limit', 'the program is not reading its input');
      }
      this.pendingBytes += bytes.length + INPUT_OVERHEAD_BYTES;
      if (this.writes.push({ rest: bytes, resolve, reject }) === 1) this.flush();
    });
  }

  private flush(): void {
    try {
      for (let write = this.writes[0]; write; write = this.writes[0]) {
        const taken = this.writeSome(write.rest);
        write.rest = write.rest.subarray(taken);
        this.pendingBytes -= taken;
        this.stalledMs = 0;
        if (write.rest.length > 0) continue;
        this.pendingBytes -= INPUT_OVERHEAD_BYTES;
        this.writes.shift()?.resolve();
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
    this.pendingBytes = 0;
    const ended = new AgentsError('not_running', 'the program has ended');
    for (const write of this.writes.splice(0)) write.reject(ended);
    this.setBackpressure(false);
  }

  private retryLater(): void {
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
