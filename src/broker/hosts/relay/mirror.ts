import type { Size } from '../../../protocol/agent';
import { MIB } from '../../../protocol/limits';
import { Splicer } from './splicer';
import type { OutputChunk, Snapshot } from './wire';

/** Many times Relay's batching of 16 ms, so no chunk is still on its way. */
const QUIET_MS = 200;
/** A worker that is never quiet, such as one with a spinner, is checked this often. */
const BUSY_CHECK_MS: Record<Trust, number> = { broken: QUIET_MS, spliced: 500, settled: 2000 };
const RETRY_MS = 2000;
/** Of the output that waits for a resize. The rest is a gap, which a snapshot mends. */
const MAX_DEFERRED_CHARACTERS = MIB;

/**
 * How far our screen is known to equal Relay's.
 * - `broken`: output is missing. Nothing is drawn until a snapshot has come.
 * - `spliced`: a snapshot, a resize or an outage has met the stream at an unknown point.
 * - `settled`: it was equal when the worker was last quiet.
 */
export type Trust = 'broken' | 'spliced' | 'settled';

/** The screen that a mirror keeps. */
export interface Canvas {
  size(): Size;
  /** Draws all of the snapshot. */
  repaint(snapshot: Snapshot): void;
  /** Draws as little of the snapshot as makes the screen equal to it. False if it already was. */
  mend(snapshot: Snapshot): boolean;
  write(bytes: Buffer): void;
  /** `trust` is different, or a snapshot could not be had. */
  changed(error?: unknown): void;
  /** Relay has dropped output, from a queue that all workers share. */
  lostOutput(): void;
}

/**
 * Keeps a screen equal to a worker's. Relay announces neither dropped output nor a resize, so each
 * burst of output is followed by a look at its snapshot. An idle worker costs nothing.
 */
export class Mirror {
  trust: Trust;
  private readonly splicer = new Splicer();
  private phase: 'paused' | 'idle' | 'fetching' | 'closed' = 'paused';
  /** Raised by whatever makes a snapshot that is on its way useless. */
  private epoch = 0;
  private timer?: NodeJS.Timeout;
  /** Since when a check is owed. */
  private owedSince?: number;
  /** The offset of the last snapshot. */
  private seenAt = 0;
  /** The offset of the last that was drawn. Drawing it again would bring the screen no nearer. */
  private drawnAt?: number;
  private deferred?: { chunks: OutputChunk[]; characters: number };

  constructor(
    private readonly fetch: () => Promise<Snapshot>,
    private readonly canvas: Canvas,
    /**
     * The screen has had every byte since the worker began. One that has been drawn from a snapshot
     * lacks the pen, the scroll region and the hidden screen, so any later output can part the two.
     */
    private isWhole: boolean,
  ) {
    this.trust = isWhole ? 'settled' : 'broken';
  }

  receive(chunk: OutputChunk): void {
    if (this.deferred) {
      this.deferred.characters += chunk.chunk.length;
      if (this.deferred.characters < MAX_DEFERRED_CHARACTERS) this.deferred.chunks.push(chunk);
      return;
    }
    const bytes = this.splicer.push(chunk);
    if (bytes === 'gap' && this.trust !== 'broken') {
      this.setTrust('broken');
      this.canvas.lostOutput();
    }
    if (bytes !== 'gap' && this.trust !== 'broken' && bytes.length > 0) this.canvas.write(bytes);
    this.check();
  }

  /** No snapshot is taken or used until `resume`. */
  pause(): void {
    if (this.phase !== 'closed') this.phase = 'paused';
    this.epoch++;
    this.splicer.expectsSnapshot = false;
    clearTimeout(this.timer);
  }

  close(): void {
    this.pause();
    this.phase = 'closed';
    this.deferred = undefined;
  }

  /** For a resize: the program's redraw can overtake Relay's reply, and must meet the new size. */
  defer(): void {
    this.pause();
    this.deferred ??= { chunks: [], characters: 0 };
  }

  resume(): void {
    const { chunks = [] } = this.deferred ?? {};
    this.deferred = undefined;
    if (this.phase === 'paused') this.phase = 'idle';
    for (const chunk of chunks) this.receive(chunk);
    if (this.trust === 'broken') this.checkIn(0);
    else this.check();
  }

  /** The screen may have changed in a way that the chunks do not show. */
  doubt(): void {
    this.drawnAt = undefined;
    if (this.trust === 'settled') this.setTrust('spliced');
  }

  /** The screen is not believed until a snapshot that is asked for from now on has borne it out. */
  verify(): void {
    this.doubt();
    if (this.phase === 'fetching') {
      this.pause();
      this.phase = 'idle';
    }
    this.checkIn(0);
  }

  /** Has a snapshot taken once the worker is quiet. One that is never quiet gets it too. */
  check(): void {
    const now = performance.now();
    this.owedSince ??= now;
    this.checkIn(Math.min(QUIET_MS, this.owedSince + BUSY_CHECK_MS[this.trust] - now));
  }

  private checkIn(ms: number): void {
    if (this.phase !== 'idle') return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.look(), Math.max(0, ms));
  }

  private async look(): Promise<void> {
    const { epoch, splicer } = this;
    const before = splicer.position;
    this.phase = 'fetching';
    this.owedSince = undefined;
    splicer.expectsSnapshot = true;
    const [outcome] = await Promise.allSettled([this.fetch()]);
    if (epoch !== this.epoch) return;
    this.phase = 'idle';
    splicer.expectsSnapshot = false;
    if (outcome.status === 'rejected') {
      this.canvas.changed(outcome.reason);
      return this.checkIn(RETRY_MS);
    }
    // What the last snapshot had taken in has had the time to arrive.
    const lost = splicer.position === before && before < this.seenAt;
    this.seenAt = outcome.value.offset ?? before;
    this.isWhole &&= outcome.value.offset !== undefined;
    this.judge(outcome.value, lost);
    const isBehind = this.seenAt > splicer.position;
    if (this.trust !== 'settled' || this.owedSince !== undefined || isBehind) this.check();
  }

  private judge(snapshot: Snapshot, lost: boolean): void {
    const { canvas, trust } = this;
    const { cols, rows } = canvas.size();
    const isResized = cols !== snapshot.cols || rows !== snapshot.rows;
    const isLevel = this.seenAt === this.splicer.position;
    if (trust === 'broken' || lost || (isResized && !isLevel)) {
      canvas.repaint(snapshot);
      return this.goOn();
    }
    if (!isLevel || (this.isWhole && trust === 'settled' && !isResized)) return;
    const isDrawn = this.drawnAt === this.seenAt && !isResized;
    if (!isDrawn && canvas.mend(snapshot)) this.goOn();
    else this.setTrust('settled');
  }

  /** Joins the stream to the snapshot that has just been drawn. */
  private goOn(): void {
    const rest = this.splicer.splice(this.seenAt);
    this.isWhole = false;
    this.drawnAt = this.seenAt;
    if (rest !== 'gap' && rest.length > 0) this.canvas.write(rest);
    this.setTrust(rest === 'gap' ? 'broken' : 'spliced');
  }

  private setTrust(trust: Trust): void {
    if (trust === this.trust) return;
    this.trust = trust;
    this.canvas.changed();
  }
}
