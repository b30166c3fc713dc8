import { EventEmitter, once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Kind } from '../../kinds/kind';
import { reading, type Reading, type TerminalFlags } from '../../kinds/read/reading';
import { StreamFacts } from '../../kinds/read/stream-facts';
import { SerialQueue } from '../../system/serial-queue';
import type { Screen } from '../../terminal/screen';
import { log } from '../log';
import type { Foreground } from './foreground';
import { FrameWatch } from './frame-watch';
import { ProcessWatch, type WatchOptions } from './process-watch';
import { ReadSchedule } from './read-schedule';

/** Bracketed paste and the alternate screen: programs set them as they start, and reset them as they end. */
const HANDOVER_MODES = [2004, 1049];
/** Flags say nothing about output that came while they were fetched, so they are fetched again. */
const MAX_PROBES = 3;
/** Longer than the deadline of one frame. Only frames that follow each other without a break get here. */
const FRESH_DEADLINE_MS = 1500;

export interface Seen {
  kind: Kind;
  reading: Reading;
}

interface ReaderEvents {
  /** `current` is different. */
  change: [];
  /** The screen has been read, after a change of its own or for `fresh`. */
  read: [];
  /** `foreground` is another process or program. */
  foreground: [];
}

type Occasion = 'output' | 'settled' | 'decision';

interface ReaderOptions extends WatchOptions {
  screen: Screen;
  /** Gives the screen any output that is waiting, and for a while all further output at once. */
  catchUp?: () => void;
  /** Whether a message waits for the input line. */
  isAwaited?: () => boolean;
}

/** An agent's kind and the reading of its screen, kept up to date by its output. Idle, it does nothing. */
export class AgentReader extends EventEmitter<ReaderEvents> {
  /** At most a fifth of a second behind the screen. To act on it, use `fresh`. */
  current: Seen;
  readonly facts: StreamFacts;

  private readonly screen: Screen;
  private readonly catchUp?: () => void;
  private readonly process: ProcessWatch;
  private readonly frame: FrameWatch;
  private readonly schedule: ReadSchedule;
  private handedOver = true;
  private writes = 0;
  /** Updates run one at a time, so that an older look at the process never replaces a newer one. */
  private readonly updates = new SerialQueue();
  private queued: { settled: boolean } | null = null;
  private stopped = false;

  constructor({ screen, catchUp, isAwaited, ...options }: ReaderOptions) {
    super();
    this.setMaxListeners(0);
    this.screen = screen;
    this.catchUp = catchUp;
    this.schedule = new ReadSchedule((settled) => this.refresh(settled), isAwaited);
    this.process = new ProcessWatch(options);
    this.current = {
      kind: this.process.kind,
      reading: reading('none', 'starting', 'nothing is drawn yet'),
    };
    this.facts = new StreamFacts(screen);
    this.frame = new FrameWatch(screen, () => this.refresh(true));
    screen.on('mode', (mode) => (this.handedOver ||= HANDOVER_MODES.includes(mode)));
    if (!options.source) this.stop();
  }

  get foreground(): Foreground | null {
    return this.process.foreground;
  }

  /** Call after each write to the screen. */
  wrote(bytes: Uint8Array): void {
    if (this.stopped) return;
    this.writes++;
    this.facts.wrote(bytes);
    this.schedule.changed();
  }

  resized(): void {
    if (this.stopped) return;
    this.facts.resized();
    this.schedule.changed();
  }

  /** We have written something, so its echo is read at once, however lately the screen was read. */
  hurry(): void {
    this.schedule.hurry();
  }

  /** A person has typed, so the screen is read at the full rate for a while. */
  stir(): void {
    this.schedule.stir();
  }

  /** The reading as of now, with the process and the flags looked up again. It never rejects. */
  async fresh(): Promise<Seen> {
    const signal = AbortSignal.timeout(FRESH_DEADLINE_MS);
    for (;;) {
      this.catchUp?.();
      await this.enqueue(() => this.update('decision'));
      if (this.stopped || !this.frame.open) return this.current;
      const read = await once(this, 'read', { signal }).catch(() => false);
      if (!read) return this.unreadable('a frame is half drawn');
    }
  }

  /** The process has ended, or the agent is disposed of. */
  stop(): void {
    if (this.stopped) return;
    this.stopped = true;
    this.schedule.dispose();
    this.frame.dispose();
    this.publish({
      kind: this.process.host,
      reading: reading('none', 'idle', 'no process is running'),
    });
  }

  private refresh(settled: boolean): void {
    if (this.queued) return void (this.queued.settled ||= settled);
    const queued = (this.queued = { settled });
    void this.enqueue(() => {
      this.queued = null;
      return this.update(queued.settled ? 'settled' : 'output');
    });
  }

  private enqueue(update: () => Promise<void>): Promise<void> {
    return this.updates.run(update).catch((error: unknown) => {
      log('a screen could not be read', error);
      this.current = this.unreadable('the screen could not be read');
    });
  }

  private unreadable(reason: string): Seen {
    const { kind, reading: last } = this.current;
    return { kind, reading: reading('none', last.activity, reason) };
  }

  private async update(occasion: Occasion): Promise<void> {
    if (!this.isReadable()) return;
    let seen = this.read(null);
    if (this.handedOver || this.isDoubtful(seen, occasion)) {
      const flags = await this.probe(occasion);
      if (!this.isReadable()) return;
      seen = this.read(flags);
    }
    this.publish(seen);
  }

  private isReadable(): boolean {
    return !this.stopped && !this.frame.open;
  }

  /** Whether another look at the process could matter. Typing and floods never cost one. */
  private isDoubtful({ kind, reading: { composer } }: Seen, occasion: Occasion): boolean {
    if (occasion === 'decision') return true;
    if (composer === 'draft') return false;
    if (occasion === 'settled') return true;
    if (!kind.usesFlags) return false;
    // The command that was last seen in the foreground may have ended.
    return composer === 'empty' || kind.read(this.screen, this.facts, null).composer === 'empty';
  }

  /** Whether the flags could show a password or a running command. Starting `stty` stalls the broker. */
  private needsFlags(occasion: Occasion): boolean {
    const { kind, reading: shown } = this.read(null);
    if (!kind.usesFlags || shown.composer === 'draft') return false;
    if (shown.composer !== 'empty') return occasion !== 'output' && this.screen.cursor.x > 0;
    const editing = this.screen.modes.bracketedPaste && this.foreground?.kind === kind;
    return occasion === 'decision' || !editing;
  }

  private async probe(occasion: Occasion): Promise<TerminalFlags | null> {
    for (let probes = 1; ; probes++) {
      const { writes } = this;
      this.handedOver = false;
      if (await this.process.look()) this.emit('foreground');
      if (this.stopped || !this.needsFlags(occasion)) return null;
      const flags = await this.process.flags();
      if (writes === this.writes || probes === MAX_PROBES) return flags;
    }
  }

  private read(flags: TerminalFlags | null): Seen {
    const { kind } = this.process;
    return { kind, reading: kind.read(this.screen, this.facts, this.process.view(flags)) };
  }

  private publish(seen: Seen): void {
    const before = this.current;
    this.current = seen;
    if (before.kind.name !== seen.kind.name || !isDeepStrictEqual(before.reading, seen.reading)) {
      if (!this.stopped) this.schedule.stir();
      this.emit('change');
    }
    this.emit('read');
  }
}
