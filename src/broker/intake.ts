import { KIB, MIB } from '../protocol/limits';
import { platform } from '../system/platform';
import type { Screen } from '../terminal/screen';
import { log } from './log';
import type { Source } from './source';
import { onNextTick, TICK_MS } from './tick';

/** How long one agent may have the broker to itself. No ordinary read takes a tenth of it. */
const SLICE_MS = 16;
/** The same before a resize or an exit, which should follow all that was written. */
const LONG_SLICE_MS = 250;
/** How long output is taken in at once, after somebody was last waiting for it. */
const HURRY_MS = 1000;
/** Output that comes this often, and in such short reads, is read on the tick. */
const TRICKLE = { gapMs: 2 * TICK_MS, bytes: 1000 };
/** With this much waiting, the program is made to wait too. */
const PAUSE_BYTES = 64 * KIB;
/** From a source that cannot be paused, this much is taken in however long it takes. */
const MAX_QUEUED_BYTES = 16 * MIB;

/**
 * Feeds a program's output to its screen, in slices of time, so that no output stalls another
 * agent. A trickle that nobody waits for is left in the terminal, and fetched on the shared tick.
 */
export class Intake {
  private queue: Uint8Array[] = [];
  private queuedBytes = 0;
  private hurriedAt = performance.now();
  private heardAt = -Infinity;
  private resting = false;
  private nextSlice?: NodeJS.Immediate;
  private paused = false;

  constructor(
    private readonly screen: Screen,
    private readonly source: Pick<Source, 'setPaused' | 'poll'> | undefined,
    /** Gets what the screen has parsed. `costly` output is cheaper to pass on as a snapshot. */
    private readonly parsed: (bytes: Uint8Array, costly: boolean) => void,
    /** How much output the terminal holds. */
    private readonly capacity = platform.outputBytes,
  ) {}

  push(bytes: Uint8Array): void {
    this.queue.push(bytes);
    this.queuedBytes += bytes.length;
    this.resting = this.isTrickle(bytes);
    if (this.resting) onNextTick('read', this.fetch);
    if (this.queuedBytes > MAX_QUEUED_BYTES) this.run(Infinity);
    else if (this.nextSlice) this.throttle();
    else this.run(SLICE_MS);
  }

  /** What has been read from the program, and has yet to reach the screen. */
  get unparsed(): readonly Uint8Array[] {
    return this.queue;
  }

  /** Takes it in at once, after whatever is waiting. */
  pushWhole(bytes: Uint8Array): void {
    this.queue.push(bytes);
    this.queuedBytes += bytes.length;
    this.run(Infinity);
  }

  /** Somebody is waiting for what the program writes next. */
  hurry(): void {
    this.hurriedAt = performance.now();
    this.resting = false;
    this.throttle();
  }

  /** Somebody is about to act on the screen. Never call it in the middle of a write. */
  catchUp(): void {
    this.hurriedAt = performance.now();
    this.fetch();
  }

  /** Before an event that has its place in the stream. */
  finish(): void {
    this.run(LONG_SLICE_MS);
  }

  dispose(): void {
    this.queue = [];
    this.queuedBytes = 0;
    this.resting = false;
    this.run(0);
  }

  private isTrickle({ length }: Uint8Array): boolean {
    const [now, before] = [performance.now(), this.heardAt];
    this.heardAt = now;
    // A rest is filling the terminal, and would soon make the program wait.
    if (length >= this.capacity / 2) this.hurriedAt = now;
    if (now - this.hurriedAt < HURRY_MS) return false;
    return length < TRICKLE.bytes && now - before < TRICKLE.gapMs;
  }

  private readonly fetch = (): void => {
    if (!this.resting) return;
    this.resting = false;
    this.source?.poll();
    this.throttle();
  };

  private readonly slice = (): void => this.run(SLICE_MS);

  private run(ms: number): void {
    const deadline = performance.now() + ms;
    for (let bytes; (bytes = this.queue.shift());) {
      const taken = this.parse(bytes, deadline);
      this.queuedBytes -= taken;
      if (taken < bytes.length) this.queue.unshift(bytes.subarray(taken));
      if (this.queue.length > 0 && performance.now() >= deadline) break;
    }
    clearImmediate(this.nextSlice);
    this.nextSlice = this.queue.length > 0 ? setImmediate(this.slice) : undefined;
    this.throttle();
  }

  /** Gives how many bytes it took. An error that reached the source would leave its stream stuck. */
  private parse(bytes: Uint8Array, deadline: number): number {
    try {
      const { whole, taken } = this.screen.writeUntil(bytes, deadline);
      this.parsed(whole, taken < bytes.length);
      return taken;
    } catch (error) {
      log("an agent's output could not be handled", error);
      return bytes.length;
    }
  }

  private throttle(): void {
    const paused = this.resting || this.queuedBytes >= PAUSE_BYTES;
    if (paused !== this.paused) this.source?.setPaused((this.paused = paused));
  }
}
