import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { UserKinds } from '../../../kinds/kind';
import { formatAddress } from '../../../protocol/address';
import type { Size } from '../../../protocol/agent';
import { AgentsError } from '../../../protocol/errors';
import { MAX_PENDING_INPUT_BYTES } from '../../../protocol/limits';
import { platform } from '../../../system/platform';
import { logged } from '../../log';
import { foregroundOf } from '../../reading/foreground';
import type { Condition, Driver, Source, SourceEvents } from '../../source';
import type { AgentView } from '../host';
import type { ControlClient } from './control-client';
import { refusalOf, sizeOf, type ClientFacts, type PaneFacts } from './facts';
import { PaneCopy } from './pane-copy';
import { typeInto, TYPIST } from './pane-input';
import type { PaneRecord } from './pane-record';
import { WindowSize } from './window-size';

/** tmux gives the time of a client's last key in whole seconds, so the quiet is between 1.5 and 2.5 s. */
const TYPIST_QUIET_MS = 2500;
/** No message goes by an older word from tmux than this. */
const FRESH_MS = 1500;
/** By then tmux has looked at our subscription again. */
const SUBSCRIPTION_MS = 1200;

export interface PaneOptions {
  record: PaneRecord;
  adopt(source: Source): AgentView;
  save(record: PaneRecord): Promise<void>;
  userKinds(): UserKinds;
  historyRows(): number;
  /** Has the host list its panes again. */
  refresh(): Promise<void>;
  /** Why the server is out of reach. */
  problem(): AgentsError;
}

/** One process in a pane of tmux, as a source. It never speaks to a later process in that pane. */
export class TmuxPane extends EventEmitter<SourceEvents> implements Source {
  readonly answersQueries = true;
  readonly headless = false;
  readonly agent: AgentView;
  readonly copy: PaneCopy;
  record: PaneRecord;
  ended = false;
  /** `attended`: a person is attached to a session that has its window. */
  private now?: { client: ControlClient; facts: PaneFacts; attended: boolean };
  private readonly size: WindowSize;
  private readonly drivers = new Set<object>();
  private typist?: NodeJS.Timeout;
  private verifying = false;
  /** The message for which tmux was last asked. */
  private expected?: string;
  private unwritten = 0;

  constructor(private readonly options: PaneOptions) {
    super();
    // Every input socket listens.
    this.setMaxListeners(0);
    this.record = options.record;
    this.size = new WindowSize({
      now: () => this.now,
      loan: () => this.record.loan,
      store: (loan) => this.save({ loan }),
      resized: () => this.copy.update(),
    });
    this.agent = options.adopt(this);
    this.copy = new PaneCopy(this, this.agent, {
      pane: `%${this.record.place.split('.').at(-1)}`,
      historyRows: () => options.historyRows(),
      runsCodingAgent: () => this.runsCodingAgent(),
      learn: (facts, people) => this.learn(facts, people),
    });
    // Whatever has freed the input line may have been somebody's key.
    this.agent.onSeen(() => (this.expected = undefined));
    this.agent.onRead(() => this.verify());
    this.agent.onChange(() => this.verify());
  }

  get pid(): number {
    return this.record.pid;
  }

  get tty(): string | undefined {
    return this.now?.facts.tty;
  }

  get client(): ControlClient | undefined {
    return this.now?.client;
  }

  get condition(): Condition {
    if (!this.now) {
      const { message } = this.options.problem();
      return { status: 'unreachable', doubt: message, notice: message, inputLost: true };
    }
    const { cols, rows } = this.now.facts;
    const refusal = refusalOf(this.now.facts);
    const notice =
      refusal ?? (this.size.isClipped ? `tmux keeps the size at ${cols}x${rows}` : undefined);
    return { ...this.doubt(refusal), notice, refusal, otherTypists: true };
  }

  /** The server lists it. Its output comes by way of `client`. */
  found(client: ControlClient, facts: PaneFacts, people: ClientFacts[], attended: boolean): void {
    const before = this.now;
    this.now = { client, facts: before?.facts ?? facts, attended };
    this.learn(facts, people);
    if (client !== before?.client) this.copy.follow(client);
    else if (!isDeepStrictEqual(sizeOf(facts), this.agent.screen.size)) void this.copy.update();
    void this.size.settle();
    this.emit('change');
  }

  /** Its client has gone, so we would hear neither its output nor of its end. */
  lose(): void {
    this.now = undefined;
    clearTimeout(this.typist);
    this.typist = undefined;
    this.copy.follow(undefined);
  }

  /** tmux knows the exit code only of a pane that it keeps open. */
  exit(code: number | null): void {
    this.ended = true;
    this.copy.flush();
    this.lose();
    this.emit('exit', code);
  }

  async write(bytes: Uint8Array): Promise<void> {
    const { client, facts } = this.reached();
    const isMessage = this.agent.isDelivering();
    if (isMessage && this.typist) throw new AgentsError('conflict', TYPIST);
    if (this.unwritten + bytes.length > MAX_PENDING_INPUT_BYTES)
      throw new AgentsError('limit', 'too much input is waiting for tmux');
    this.unwritten += bytes.length;
    await typeInto(client, facts, bytes, isMessage).finally(() => (this.unwritten -= bytes.length));
  }

  resize(size: Size): void {
    if (this.drivers.size === 0) return;
    const was = this.size.isClipped;
    this.size.want(size);
    if (was !== this.size.isClipped) this.emit('change');
  }

  setPaused(paused: boolean): void {
    this.copy.setPaused(paused);
  }

  poll(): void {
    this.copy.flush();
  }

  async drawn(): Promise<void> {
    this.reached();
    await this.copy.update();
  }

  setDriver(client: object, driver?: Driver): void {
    if (driver) this.drivers.add(client);
    else this.drivers.delete(client);
    if (this.drivers.size > 0) return;
    this.size.want(undefined);
    this.emit('change');
  }

  async kill(): Promise<void> {
    const { client, facts } = this.reached();
    const { id, pid } = facts;
    const line = `if-shell -F -t ${id} '#{==:#{pane_pid},${pid}}' { kill-pane -t ${id} } { display-message -p }`;
    // The client ends with its session's last pane, and may not get to answer.
    await client.ask(line, 2, () => {}).catch(() => {});
    await this.options.refresh();
    if (!this.ended)
      throw new AgentsError('failed', `tmux still has ${formatAddress(this.record.agent)}`);
  }

  /** Lets go of the pane, which runs on. */
  async detach(): Promise<void> {
    await this.size.giveBack().catch(logged("giving back a window's size"));
    this.ended = true;
    this.lose();
  }

  async save(changes: Partial<PaneRecord>): Promise<void> {
    this.record = { ...this.record, ...changes };
    if (!this.ended) await this.options.save(this.record);
  }

  private doubt(refusal: string | undefined): Condition {
    if (refusal || this.typist) return { doubt: refusal ?? TYPIST };
    if (this.copy.state === 'behind' || this.verifying)
      return { doubt: "the screen is being checked against tmux's", settling: true };
    const guessed = this.copy.guesses.doubtsPrompt(this.agent.seen());
    return guessed ? { doubt: 'tmux does not show where the prompt ends: press Enter there' } : {};
  }

  private reached(): NonNullable<TmuxPane['now']> {
    if (this.now) return this.now;
    throw this.options.problem();
  }

  private learn(facts: PaneFacts, people: ClientFacts[]): boolean {
    const { now } = this;
    if (!now) return false;
    const isOurs = Number(facts.pid) === this.pid && facts.dead === '0';
    // Our own TUI may have opened there, which only the host's list can leave out.
    if (!isOurs || facts.alternate !== now.facts.alternate) void this.options.refresh();
    if (!isOurs) return false;
    // A switch that is put back within a second is never announced.
    if (facts.synchronized !== now.facts.synchronized || facts.inputOff !== now.facts.inputOff)
      setTimeout(() => void this.copy.update(), SUBSCRIPTION_MS).unref();
    // Asked about one pane, tmux may speak of another session that has its window.
    now.facts =
      facts.session === now.client.session
        ? facts
        : { ...facts, sessionActivity: now.facts.sessionActivity };
    if (facts.folder && facts.folder !== this.record.agent.cwd) this.agent.setFolder(facts.folder);
    const keyTimes = people
      .filter(({ pane }) => pane === facts.id)
      .map(({ activity }) => Number(activity) * 1000);
    const left = Math.min(TYPIST_QUIET_MS, Math.max(...keyTimes) + TYPIST_QUIET_MS - Date.now());
    clearTimeout(this.typist);
    // It is tmux that ends the hold: the person may have gone on with keys that show nothing.
    this.typist = left > 0 ? setTimeout(() => void this.copy.update(), left) : undefined;
    return true;
  }

  /** Not every key in tmux makes output, so tmux is asked when a message comes up, and before it goes. */
  private verify(): void {
    const next = this.agent.nextMessage();
    const isFresh = next === this.expected && performance.now() - this.copy.comparedAt < FRESH_MS;
    if (!next || !this.now || isFresh || this.verifying || this.agent.isDelivering()) return;
    this.expected = next;
    this.verifying = true;
    this.emit('change');
    void this.copy.update().then(() => {
      this.verifying = false;
      if (this.expected === undefined) this.verify();
      this.emit('change');
    });
  }

  private async runsCodingAgent(): Promise<boolean> {
    const { facts } = this.reached();
    const group = await platform.foregroundGroup({ pid: this.pid, tty: facts.tty }).catch(() => []);
    return foregroundOf(group, this.options.userKinds())?.kind?.isAgent ?? false;
  }
}
