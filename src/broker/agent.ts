import { EventEmitter } from 'node:events';
import type { AgentEvent } from '../agent/events';
import { noticeOf } from '../agent/notices';
import { initialState, type AgentState } from '../agent/state';
import { statusOf } from '../agent/status';
import type { Config } from '../config/config';
import type { Report } from '../kinds/hooks';
import type { StreamFacts } from '../kinds/read/stream-facts';
import { formatAddress } from '../protocol/address';
import type { AgentInfo, Size, Status, WorkInfo } from '../protocol/agent';
import { AgentsError } from '../protocol/errors';
import type { Happening } from '../protocol/events';
import { now } from '../system/clock';
import { Screen } from '../terminal/screen';
import type { AgentRecord } from './agent-record';
import { Alerts } from './alerts';
import type { AttachedHooks } from './hooks/attached-hooks';
import type { Ability, Host } from './hosts/host';
import { Intake } from './intake';
import { Keyboard } from './keyboard';
import { launchedAgent } from './launched-agent';
import { Listing } from './listing';
import { logged } from './log';
import { checkLineFits } from './messages/line-limit';
import type { Mailbox } from './messages/mailbox';
import type { Message } from './messages/message';
import { AgentReader } from './reading/agent-reader';
import { Looks } from './reading/looks';
import { ReplyWriter } from './reply-writer';
import { Survivors } from './resume/survivors';
import { Runner } from './runner';
import { SizeArbiter } from './size-arbiter';
import type { Source } from './source';
import { SavedRecord } from './store/saved-record';

const LOST_TURN = 'its turn was lost when the broker or the machine stopped';

export interface AgentEvents {
  /** Whole characters and sequences, after the screen has taken them in. */
  output: [bytes: Uint8Array, costly: boolean];
  resize: [size: Size];
  /** A person's input, just before it is written. */
  keys: [bytes: Buffer];
  backpressure: [active: boolean];
  /** `state` is another. It is said before any of its effects. */
  state: [isDetail: boolean];
  /** The same for more than a detail, once the effects have been begun. */
  settled: [];
  happened: [happening: Happening];
  /** A person has pressed Enter on a prompt. */
  submitting: [];
  exit: [];
  /** `info()` is different. */
  change: [];
  /** It was removed, a new instance took its place, or the broker is stopping. */
  dispose: [];
}

/** What an earlier broker or instance has left: the state of a running process, and the screen. */
export interface Earlier {
  state?: AgentState;
  restoreScreen(screen: Screen, facts: StreamFacts): void;
}

export interface AgentOptions {
  record: AgentRecord;
  host: Host;
  /** None for an agent that was loaded from the store. */
  source?: Source;
  earlier?: Earlier;
  mailbox: Mailbox;
  config: () => Config;
  save: (record: AgentRecord) => Promise<void>;
}

/** One instance of an agent. It turns what its process, its screen and people do into events for its state. */
export class Agent extends EventEmitter<AgentEvents> {
  readonly host: Host;
  readonly screen: Screen;
  readonly intake: Intake;
  readonly reader: AgentReader;
  readonly alerts: Alerts;
  readonly looks: Looks;
  readonly keyboard = new Keyboard(this);
  readonly listing = new Listing(this);
  hooks?: AttachedHooks;
  /** What is known of its folder. Call `changed` after setting it. */
  work: WorkInfo = {
    ...{ project: null, projectFolder: null, projectKey: null },
    ...{ changes: null, changedAt: null, conflictsWith: [], conflicts: [] },
  };
  /** Runs before each message is typed. It has to be brief. */
  beforeDelivery?: () => Promise<void>;
  readonly sizes = new SizeArbiter((size) => this.source?.resize(size));
  /** Only while the process runs. */
  source?: Source;
  readonly survivors: Survivors;
  backpressure = false;
  /** Of the latest `agents report` calls. */
  reportIds: readonly string[] = [];
  /** Somebody asked for it to end, so it is not lost. */
  killed = false;
  /** A sender who waits is to hear how `rm` went, and not only that the process has ended. */
  removing = false;
  private readonly runner: Runner;
  private readonly saved: SavedRecord;
  private isShutdown = false;

  constructor(private readonly options: AgentOptions) {
    super();
    // Every viewer and every waiter listens.
    this.setMaxListeners(0);
    this.saved = new SavedRecord(options.record, options.save);
    this.source = options.source;
    this.host = options.host;
    this.survivors = this.source ? new Survivors() : Survivors.of(this.record);
    const replies = new ReplyWriter((bytes) => this.write(bytes));
    let isReplaying = true;
    this.screen = new Screen({
      size: this.record.size,
      scrollback: options.config().scrollback,
      onReply: this.source?.answersQueries
        ? undefined
        : (reply) => isReplaying || replies.add(reply),
    });
    this.intake = new Intake(this.screen, this.source, (bytes, costly) => {
      if (bytes.length > 0) {
        this.emit('output', bytes, costly);
        this.looks.drawn();
      }
      this.reader.wrote(bytes);
    });
    this.reader = new AgentReader({
      screen: this.screen,
      catchUp: () => this.intake.catchUp(),
      isAwaited: () => this.messages.length > 0,
      source: this.source,
      launch: this.record,
      userKinds: () => options.config().kinds,
    });
    options.earlier?.restoreScreen(this.screen, this.reader.facts);
    isReplaying = false;
    this.alerts = new Alerts(this.screen, () => this.changed());
    this.looks = new Looks(this.screen, this.reader);
    this.runner = this.makeRunner(options.earlier?.state ?? this.firstState());
    this.reader.on('read', () =>
      this.dispatch({ type: 'look', look: this.looks.at(this.reader.current) }),
    );
    if (this.source) this.follow(this.source);
    // By then the broker has loaded the messages, and listens for what happens.
    queueMicrotask(() => {
      this.queueChanged();
      this.dispatch(options.source ? this.linkEvent() : { type: 'gone', lostTurn: LOST_TURN });
    });
  }

  get record(): AgentRecord {
    return this.saved.current;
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

  get state(): AgentState {
    return this.runner.state;
  }

  get status(): Status {
    if (this.survivors.pid) return 'unreachable';
    return this.source?.condition.status ?? statusOf(this.state, now());
  }

  get notice(): string | null {
    return noticeOf(this.state);
  }

  /** Those that are held or being typed, in order. */
  get messages(): readonly Message[] {
    return this.options.mailbox.queueOf(this.id);
  }

  info(): AgentInfo {
    return this.listing.info();
  }

  dispatch(event: AgentEvent): void {
    this.runner.dispatch(event);
  }

  queueChanged(): void {
    this.runner.queueChanged();
  }

  /** Brings `state` up to date with the screen and the process. Act on it before the next `await`. */
  async look(): Promise<void> {
    this.dispatch(await this.freshLook());
  }

  /** Resolves once what the report has changed is stored. */
  report(report: Report): Promise<void> {
    const { cwd } = report;
    if (cwd && this.record.ownWorktree) this.saved.remember({ lastFolder: cwd });
    this.dispatch({ type: 'report', report });
    return this.saved.saving;
  }

  /** Call it whenever `info()` may be different. */
  changed(): void {
    this.listing.changed();
  }

  /** Shows a notice in the border, until the person has had time to read it. */
  notify(text: string | null): void {
    this.dispatch({ type: 'notice', text });
  }

  /** Changes the record at once, and resolves when it is stored. */
  update(changes: Partial<AgentRecord>): Promise<void> {
    const stored = this.saved.update(changes);
    if (changes.name) this.dispatch({ type: 'renamed', address: this.address });
    this.changed();
    return stored;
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

  /** `isShutdown`: it is the broker that ends, and the agent is to come back. */
  async kill({ isShutdown = false } = {}): Promise<void> {
    this.isShutdown = isShutdown && !this.killed;
    this.killed = true;
    this.dispatch({ type: 'ending', isEnding: true });
    await this.source?.kill().catch((error: unknown) => {
      this.killed = false;
      this.dispatch({ type: 'ending', isEnding: false });
      throw error;
    });
    if (await this.survivors.end()) {
      if (this.state.process === 'gone') this.dispatch({ type: 'exit', code: null, isShutdown });
      return;
    }
    throw new AgentsError(
      'timeout',
      `process ${this.survivors.pid} has not ended, although it was killed`,
    );
  }

  dispose(): void {
    this.dispatch({ type: 'gone' });
    this.runner.stop();
    this.emit('dispose');
    this.removeAllListeners();
    for (const name of ['data', 'snapshot', 'resize']) this.source?.removeAllListeners(name);
    this.reader.removeAllListeners().stop();
    this.intake.dispose();
    this.sizes.dispose();
    this.alerts.dispose();
    this.screen.dispose();
  }

  private firstState(): AgentState {
    const { record, address, instance } = this;
    const process = this.source ? 'running' : (record.exit ?? 'gone');
    const look = this.looks.at(this.reader.current);
    const isLauncher = this.source && !record.kindIsExplicit;
    const { kinds } = this.options.config();
    const lastAgentKind =
      record.lastAgentKind ??
      (isLauncher ? launchedAgent(record.command, record.cwd, kinds) : undefined);
    return initialState({ address, instance, process, look }, { ...record, lastAgentKind }, now());
  }

  private makeRunner(state: AgentState): Runner {
    const { mailbox, config } = this.options;
    return new Runner(state, {
      agentId: this.id,
      mailbox,
      escalateAfterMs: () => config().escalate_after * 1000,
      write: (bytes, isPersons) => {
        this.reader.hurry();
        if (isPersons) this.emit('keys', bytes);
        return this.write(bytes);
      },
      encode: (name) => this.keyboard.encode(name),
      look: () => this.freshLook(),
      prepare: async ({ text }) => {
        const { isAgent } = this.state.look.kind;
        await checkLineFits(text, isAgent, this.source?.tty);
        if (isAgent) await this.beforeDelivery?.().catch(logged('preparing a delivery'));
        return this.record.note;
      },
      noteWasSaid: (note) => note === this.record.note && this.saved.remember({ note: undefined }),
      submitting: () => this.emit('submitting'),
      announce: (happening) => this.emit('happened', happening),
      stepped: (event, isDetail) => {
        if (event.type !== 'gone' || event.lostTurn) this.saved.follow(this.state);
        this.emit('state', isDetail);
      },
      settled: () => {
        this.changed();
        this.emit('settled');
      },
    });
  }

  private async freshLook(): Promise<AgentEvent & { type: 'look' }> {
    const seen = await this.reader.fresh();
    return { type: 'look', look: this.looks.at(seen), isFresh: true };
  }

  private linkEvent(): AgentEvent {
    const { doubt, settling, status, otherTypists } = this.source?.condition ?? {};
    const obstacle = doubt ?? (this.backpressure ? 'it is not reading its input' : undefined);
    return {
      type: 'link',
      link: { obstacle, settling, otherTypists, isStale: status === 'unreachable' },
    };
  }

  private follow(source: Source): void {
    source.on('data', (bytes) => this.intake.push(bytes));
    source.on('snapshot', (bytes) => this.intake.pushWhole(bytes));
    source.on('resize', (size) => {
      this.intake.finish();
      this.screen.resize(size);
      this.reader.resized();
      this.saved.note({ size });
      this.emit('resize', size);
    });
    source.on('backpressure', (active) => {
      this.backpressure = active;
      this.emit('backpressure', active);
      this.dispatch(this.linkEvent());
    });
    source.on('change', () => this.dispatch(this.linkEvent()));
    source.on('exit', (code) => {
      this.intake.finish();
      this.source = undefined;
      this.saved.note({ exit: { code } });
      // First, since whether the exit is stored at all is for the store to say.
      this.emit('exit');
      this.dispatch({ type: 'exit', code, isShutdown: this.isShutdown });
      this.reader.stop();
    });
  }
}
