import type { Size } from '../../protocol/agent';
import type { OutputFrame } from '../../protocol/frames';
import { KIB, MIB, OUTPUT_ACK_BYTES } from '../../protocol/limits';
import type { Screen } from '../../terminal/screen';
import { onNextTick, TICK_MS } from '../tick';

/** Unacknowledged output stands before every echo on its link: this much takes 50 ms at 1 Mbit/s. */
const WINDOW_BYTES = 3 * OUTPUT_ACK_BYTES;
/** A backlog is replaced by a snapshot once it is longer than a snapshot is likely to be. */
const BACKLOG_BYTES_PER_CELL = 4;
const MIN_BACKLOG_BYTES = 4 * KIB;
/** A recorder gets every byte until it is this far behind. */
const RECORDER_BACKLOG_BYTES = 32 * MIB;

/**
 * What one client is sent of one screen: a snapshot, then bytes. Where it falls behind or the
 * program floods, a new snapshot replaces the backlog. It never slows the program.
 */
export class Viewer {
  focused = true;
  /** What has yet to be sent, or `stale` if only a snapshot will do. */
  private backlog: Uint8Array[] | 'stale' = 'stale';
  private backlogBytes = 0;
  private copied?: string;
  private ending = false;
  private disposed = false;
  private sent = 0;
  private acknowledged = 0;
  /** What was sent at once in the current batch period, which began at `since`. */
  private burst = { since: 0, bytes: 0 };

  constructor(
    private readonly screen: Pick<Screen, 'size' | 'snapshot'>,
    private readonly send: (data: Uint8Array | string) => void,
    private readonly everyByte = false,
  ) {
    this.flush();
  }

  /** The client would be as slow to parse `costly` output as the broker was. */
  output(bytes: Uint8Array, costly = false): void {
    if (costly && !this.everyByte) return this.skip();
    if (this.backlog !== 'stale') {
      this.backlog.push(bytes);
      this.backlogBytes += bytes.length;
      if (this.backlogBytes > this.backlogLimit()) this.backlog = 'stale';
    }
    this.pass(bytes.length);
  }

  /** A viewer has no scrollback to reflow, so it gets the result. A recording gets the event. */
  resize(size: Size): void {
    if (this.everyByte) this.flush();
    if (this.everyByte && this.backlog !== 'stale' && this.backlogBytes === 0) {
      return this.sendFrame({ type: 'resize', size });
    }
    this.backlog = 'stale';
    this.flush();
  }

  /** Called in mid-parse, when the screen is ahead of the stream and must not be snapshotted. */
  clipboard(data: string): void {
    this.copied = data;
    onNextTick('send', this.flush);
  }

  end(): void {
    this.ending = true;
    this.flush();
  }

  acknowledge(bytes: number): void {
    const waited = this.isWindowFull();
    this.acknowledged = bytes;
    if (waited) this.pass(0);
  }

  dispose(): void {
    this.disposed = true;
  }

  private pass(newBytes: number): void {
    if (this.focused && this.withinBurst(newBytes)) this.flush();
    else onNextTick('send', this.flush);
  }

  private skip(): void {
    this.backlog = 'stale';
    onNextTick('send', this.flush);
  }

  private readonly flush = (): void => {
    if (this.disposed || this.isWindowFull()) return;
    if (this.backlog === 'stale') {
      this.sendFrame({ type: 'snapshot', size: this.screen.size, data: this.screen.snapshot() });
    } else if (this.backlogBytes > 0) {
      this.sent += this.backlogBytes;
      this.send(Buffer.concat(this.backlog));
    }
    if (this.copied !== undefined) this.sendFrame({ type: 'clipboard', data: this.copied });
    if (this.ending) this.sendFrame({ type: 'ended' });
    this.backlog = [];
    this.backlogBytes = 0;
    this.copied = undefined;
    this.ending = false;
  };

  private sendFrame(frame: OutputFrame): void {
    const text = JSON.stringify(frame);
    this.sent += Buffer.byteLength(text);
    this.send(text);
  }

  /** An echo or a redraw goes at once. Only a flood has to wait for the tick. */
  private withinBurst(bytes: number): boolean {
    if (this.everyByte) return true;
    const now = performance.now();
    if (now - this.burst.since > TICK_MS) this.burst = { since: now, bytes: 0 };
    this.burst.bytes += bytes;
    return this.burst.bytes <= 2 * this.backlogLimit();
  }

  private isWindowFull(): boolean {
    return this.sent - this.acknowledged > (this.everyByte ? MIB : WINDOW_BYTES);
  }

  private backlogLimit(): number {
    if (this.everyByte) return RECORDER_BACKLOG_BYTES;
    const { cols, rows } = this.screen.size;
    return Math.max(MIN_BACKLOG_BYTES, cols * rows * BACKLOG_BYTES_PER_CELL);
  }
}
