import { EventEmitter } from 'node:events';
import type { Config } from '../config/config';
import { formatAddress } from '../protocol/address';
import { NO_USAGE, type AgentInfo, type Size, type Status } from '../protocol/agent';
import { AgentsError } from '../protocol/errors';
import { Screen } from '../terminal/screen';
import type { AgentRecord } from './agent-record';
import { Courier } from './delivery/courier';
import type { Mailbox } from './delivery/mailbox';
import type { AttachedHooks } from './hooks/attached-hooks';
import type { Ability, Host } from './hosts/host';
import { Intake } from './intake';
import { AgentReader } from './reading/agent-reader';
import { ReplyWriter } from './reply-writer';
import { Survivors } from './resume/survivors';
import { SizeArbiter } from './size-arbiter';
import type { Source } from './source';
import { Turns } from './turns/turns';

/** How long a notice stays in the border once the person has typed. */
const NOTICE_MS = 10_000;

export interface AgentEvents {
  /** Whole characters and sequences, after the screen has taken them in. */
  output: [bytes: Uint8Array, costly: boolean];
  resize: [size: Size];
  /** A person's input, just before it is written. */
  keys: [bytes: Buffer];
  backpressure: [active: boolean];
  /** `doubt()` may be different. */
  doubt: [];
  exit: [];
  /** `info()` is different. */
  change: [];
  /** It was removed, a new instance took its place, or the broker is stopping. */
  dispose: [];
}

export interface AgentOptions {
  record: AgentRecord;
  host: Host;
  /** None for an agent that was loaded from the store. */
  source?: Source;
  mailbox: Mailbox;
  config: () => Config;
  save: (record: AgentRecord) => Promise<void>;
}

/** One instance of an agent: a process, and the screen that is the truth about it. */
export class Agent extends EventEmitter<AgentEvents> {
  record: AgentRecord;
  readonly host: Host;
  readonly screen: Screen;
  readonly intake: Intake;
  readonly reader: AgentReader;
  readonly turns: Turns;
  readonly courier: Courier;
  hooks?: AttachedHooks;
  readonly sizes = new SizeArbiter((size) => this.source?.resize(size));
  /** Only while the process runs. */
  source?: Source;
  readonly survivors: Survivors;
  backpressure = false;
  /** Somebody asked for it to end, so it is not lost. */
  killed = false;
  /** A sender who waits is to hear how `rm` went, and not only that the process has ended. */
  removing = false;
  notice: string | null = null;
  private published: { status?: Status; since: number; json?: string } = { since: Date.now() };
  private publishing = false;

  constructor(private readonly options: AgentOptions) {
    super();
    // Every viewer and every waiter listens.
    this.setMaxListeners(0);
    this.record = options.record;
    this.source = options.source;
    this.host = options.host;
    this.survivors = this.source ? new Survivors() : Survivors.of(this.record);
    const replies = new ReplyWriter((bytes) => this.write(bytes));
    this.screen = new Screen({
      size: this.record.size,
      scrollback: options.config().scrollback,
      onReply: this.source?.answersQueries ? undefined : (reply) => replies.add(reply),
    });
    this.intake = new Intake(this.screen, this.source, (bytes, costly) => {
      if (bytes.length > 0) this.emit('output', bytes, costly);
      this.reader.wrote(bytes);
    });
    this.reader = new AgentReader({
      screen: this.screen,
      catchUp: () => this.intake.catchUp(),
      source: this.source,
      launch: this.record,
      userKinds: () => options.config().kinds,
    });
    this.turns = new Turns(this);
    this.courier = new Courier(this, options.mailbox, options.config);
    this.reader.on('change', () => this.changed());
    if (this.source) this.follow(this.source);
  }

  get id(): string {
    return this.record.id;
  }

  get instance(): string {
    return this.record.instance;
  }

  /** As people write it: `NAME` or `NAME@HOST`. */
  get address(): string {
    return formatAddress(this.record);
  }

  get status(): Status {
    if (this.survivors.pid) return 'unreachable';
    if (!this.source) return this.record.exit ? 'exited' : 'gone';
    return this.source.condition.status ?? this.turns.status;
  }

  info(): AgentInfo {
    const { id, name, host, cwd, instance, command, createdAt, exit } = this.record;
    const { kind, reading } = this.reader.current;
    const { status } = this;
    const survivor = this.survivors.pid;
    if (status !== this.published.status)
      Object.assign(this.published, { status, since: Date.now() });
    return {
      name,
      host,
      kind: kind.name,
      cwd,
      pid: this.source?.pid ?? survivor ?? null,
      instance,
      status,
      composer: reading.composer,
      held: this.courier.queue.length,
      exitCode: exit?.code ?? null,
      id,
      command,
      createdAt,
      since: this.published.since,
      hold: this.courier.hold,
      branch: this.record.worktree?.branch ?? null,
      survivor: survivor !== undefined,
      ...{ project: null, task: null, summary: null, question: null, failure: null },
      ...{ needsYou: false, paused: 0, usage: NO_USAGE, changes: null, conflictsWith: [] },
      notice: survivor
        ? `outlived its broker as pid ${survivor}: kill it, then resume`
        : (this.source?.condition.notice ?? this.notice),
    };
  }

  /** Call it whenever `info()` may be different. Clients hear only of real differences. */
  changed(): void {
    if (this.publishing) return;
    this.publishing = true;
    queueMicrotask(() => {
      this.publishing = false;
      const json = JSON.stringify(this.info());
      if (json === this.published.json) return;
      this.published.json = json;
      this.emit('change');
    });
  }

  /** Shows a notice in the border, until the person has had time to read it. */
  notify(notice: string | null): void {
    this.notice = notice;
    this.changed();
    if (notice === null) return;
    this.once('keys', () => {
      setTimeout(() => this.notice === notice && this.notify(null), NOTICE_MS).unref();
    });
  }

  /** Changes the record at once, and resolves when it is stored. */
  update(changes: Partial<AgentRecord>): Promise<void> {
    this.record = { ...this.record, ...changes };
    this.changed();
    return this.options.save(this.record);
  }

  /** A person's input. Rejects, with the reason, if it reaches nobody. */
  type(bytes: Buffer): Promise<void> {
    return this.courier.keyboard.type(bytes);
  }

  /** Input of our own, such as a reply or a message. */
  async write(bytes: Uint8Array): Promise<void> {
    this.checkTerminal();
    this.intake.hurry();
    return this.running().write(bytes);
  }

  /** The source, or the error for a verb that needs a process. */
  running(): Source {
    if (this.source) return this.source;
    const state = this.record.exit ? 'has exited' : 'is gone';
    const hint = `Restart it: agents resume ${this.address}`;
    throw new AgentsError(
      'not_running',
      `${this.address} ${state}`,
      this.host.lacks.resume ? undefined : hint,
    );
  }

  /** Why no message may go now, although the screen may read as free. */
  doubt(): string | undefined {
    return this.source?.condition.doubt;
  }

  /** For a verb that needs a terminal. */
  checkTerminal(): void {
    if (!this.source?.headless) return;
    throw new AgentsError('unsupported', `${this.address} is headless: it has no terminal`);
  }

  /** For a verb that not every host offers. */
  check(ability: Ability): void {
    const reason = this.host.lacks[ability];
    if (reason) throw new AgentsError('unsupported', `${this.address} ${reason}`);
  }

  async kill(): Promise<void> {
    this.killed = true;
    await this.source?.kill().catch((error: unknown) => {
      this.killed = false;
      throw error;
    });
    if (await this.survivors.end()) return;
    throw new AgentsError(
      'timeout',
      `process ${this.survivors.pid} has not ended, although it was killed`,
    );
  }

  dispose(): void {
    this.emit('dispose');
    this.removeAllListeners();
    this.source?.removeAllListeners('data').removeAllListeners('resize');
    this.reader.removeAllListeners().stop();
    this.intake.dispose();
    this.sizes.dispose();
    this.screen.dispose();
  }

  private follow(source: Source): void {
    source.on('data', (bytes) => this.intake.push(bytes));
    source.on('resize', (size) => {
      this.intake.finish();
      this.screen.resize(size);
      this.reader.resized();
      this.record = { ...this.record, size };
      this.emit('resize', size);
    });
    source.on('backpressure', (active) => {
      this.backpressure = active;
      this.emit('backpressure', active);
    });
    source.on('change', () => {
      this.emit('doubt');
      this.changed();
    });
    source.on('exit', (code) => {
      this.intake.finish();
      this.source = undefined;
      this.record = { ...this.record, exit: { code } };
      this.reader.stop();
      this.emit('exit');
      this.changed();
    });
  }
}
