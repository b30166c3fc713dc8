import { EventEmitter, once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { findKind } from '../../kinds';
import type { Kind, UserKinds } from '../../kinds/kind';
import { reading, type Reading, type TerminalFlags } from '../../kinds/read/reading';
import { StreamFacts } from '../../kinds/read/stream-facts';
import { unknown } from '../../kinds/unknown';
import type { Screen } from '../../terminal/screen';
import { log } from '../log';
import type { Source } from '../source';
import { foregroundOf, type Foreground } from './foreground';
import { FrameWatch } from './frame-watch';
import { ReadSchedule } from './read-schedule';
import { foregroundGroup, terminalFlags, workingFolder } from './terminal-probe';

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

export interface ReaderOptions {
  screen: Screen;
  /** None for an agent that isn't running. Without `tty`, only the screen is read. */
  source?: Pick<Source, 'pid' | 'tty'>;
  launch: { kind: string; kindIsExplicit: boolean };
  userKinds: () => UserKinds;
}

/** An agent's kind and the reading of its screen, kept up to date by its output. Idle, it does nothing. */
export class AgentReader extends EventEmitter<ReaderEvents> {
  /** At most a few tens of milliseconds behind the screen. To act on it, use `fresh`. */
  current: Seen;
  foreground: Foreground | null = null;

  private readonly facts: StreamFacts;
  private readonly frame: FrameWatch;
  private readonly schedule = new ReadSchedule((settled) => this.refresh(settled));
  /** The kind while an unrecognised command has the terminal. */
  private host: Kind;
  private handedOver = true;
  private writes = 0;
  /** Updates run one at a time, so that an older look at the process never replaces a newer one. */
  private updating = Promise.resolve();
  private queued: { settled: boolean } | null = null;
  private stopped = false;

  constructor(private readonly options: ReaderOptions) {
    super();
    this.setMaxListeners(0);
    const { screen, source, launch, userKinds } = options;
    // A user's kind may have left the config file since the agent was started.
    this.host = findKind(launch.kind, userKinds()) ?? { ...unknown, name: launch.kind };
    this.current = {
      kind: this.host,
      reading: reading('none', 'starting', 'nothing is drawn yet'),
    };
    this.facts = new StreamFacts(screen);
    this.frame = new FrameWatch(screen, () => this.refresh(true));
    screen.on('mode', (mode) => (this.handedOver ||= HANDOVER_MODES.includes(mode)));
    if (!source) this.stop();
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

  /** The reading as of now, with the process and the flags looked up again. It never rejects. */
  async fresh(): Promise<Seen> {
    const signal = AbortSignal.timeout(FRESH_DEADLINE_MS);
    for (;;) {
      await this.enqueue(() => this.update('decision'));
      if (this.stopped || !this.frame.open) return this.current;
      if (!(await once(this, 'read', { signal }).catch(() => false))) {
        const { kind, reading: last } = this.current;
        return { kind, reading: reading('none', last.activity, 'a frame is half drawn') };
      }
    }
  }

  /** The folder of the foreground process, where the system shows it. */
  async cwd(): Promise<string | undefined> {
    if (this.stopped || !this.foreground) return undefined;
    return workingFolder(this.foreground.pid).catch(() => undefined);
  }

  /** The process has ended, or the agent is disposed of. */
  stop(): void {
    if (this.stopped) return;
    this.stopped = true;
    this.schedule.dispose();
    this.frame.dispose();
    this.publish({ kind: this.host, reading: reading('none', 'idle', 'no process is running') });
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
    return (this.updating = this.updating.then(update).catch((error: unknown) => {
      log('a screen could not be read', error);
      const { kind, reading: last } = this.current;
      this.current = {
        kind,
        reading: reading('none', last.activity, 'the screen could not be read'),
      };
    }));
  }

  private async update(occasion: 'output' | 'settled' | 'decision'): Promise<void> {
    if (!this.isReadable()) return;
    let seen = this.read(null);
    if (
      occasion === 'decision' ||
      this.handedOver ||
      this.isDoubtful(seen, occasion === 'settled')
    ) {
      const flags = await this.probe(occasion !== 'output');
      if (!this.isReadable()) return;
      seen = this.read(flags);
    }
    this.publish(seen);
  }

  /** Whether another look at the process could matter. Typing and floods never cost one. */
  private isDoubtful({ kind, reading: { composer } }: Seen, settled: boolean): boolean {
    if (composer === 'draft') return false;
    if (settled) return true;
    if (!kind.usesFlags) return false;
    // The command that was last seen in the foreground may have ended.
    return (
      composer === 'empty' || kind.read(this.options.screen, this.facts, null).composer === 'empty'
    );
  }

  private isReadable(): boolean {
    return !this.stopped && !this.frame.open;
  }

  /** Looks up the foreground process, and the flags too if they could change the reading. */
  private async probe(thorough: boolean): Promise<TerminalFlags | null> {
    const { source, screen, userKinds } = this.options;
    let flags: TerminalFlags | null = null;
    for (let probes = 0; source?.tty && source.pid !== null && probes < MAX_PROBES; probes++) {
      const { writes } = this;
      this.handedOver = false;
      // Either fails only when the terminal has just closed, or the machine is out of processes.
      const group = await foregroundGroup(source.pid, source.tty).catch(() => []);
      if (this.stopped) break;
      this.follow(foregroundOf(group, userKinds()));
      const {
        kind,
        reading: { composer },
      } = this.read(null);
      const mayAsk = thorough && composer !== 'draft' && screen.cursor.x > 0;
      if (!kind.usesFlags || !(composer === 'empty' || mayAsk)) return null;
      flags = await terminalFlags(source.tty).catch(() => null);
      if (writes === this.writes) break;
    }
    return flags;
  }

  private follow(foreground: Foreground | null): void {
    const before = this.foreground;
    this.foreground = foreground;
    if (foreground?.kind?.isAgent === false && !this.options.launch.kindIsExplicit) {
      this.host = foreground.kind;
    }
    if (before?.pid !== foreground?.pid || before?.program !== foreground?.program) {
      this.emit('foreground');
    }
  }

  private read(flags: TerminalFlags | null): Seen {
    const { foreground, host } = this;
    const { screen, launch } = this.options;
    const kind = launch.kindIsExplicit ? host : (foreground?.kind ?? host);
    // `ssh` and `docker exec` put the terminal in raw mode, and say nothing about what runs behind them.
    const tunnelled = launch.kindIsExplicit && !foreground?.kind && !flags?.canonical;
    const process = foreground && !tunnelled ? { ...foreground, flags } : null;
    return { kind, reading: kind.read(screen, this.facts, process) };
  }

  private publish(seen: Seen): void {
    const before = this.current;
    this.current = seen;
    if (before.kind.name !== seen.kind.name || !isDeepStrictEqual(before.reading, seen.reading)) {
      this.emit('change');
    }
    this.emit('read');
  }
}
