import { EventEmitter } from 'node:events';
import { formatAddress } from '../../../protocol/address';
import type { Size } from '../../../protocol/agent';
import { AgentsError } from '../../../protocol/errors';
import { withDeadline } from '../../../system/wait';
import { logged } from '../../log';
import type { Condition, Driver, Source, SourceEvents } from '../../source';
import type { AgentView } from '../host';
import type { RelayApi } from './api';
import type { RelayConnection } from './connection';
import { Drivers, type DriversOwner } from './drivers';
import { Injections } from './injections';
import { WorkerInput } from './input';
import { localTerminal } from './local-terminal';
import { Identity, isIdentified, isSameProcess, type Listing, type OutputChunk } from './wire';
import type { WorkerRecord } from './worker-record';
import { WorkerScreen } from './worker-screen';

/** How long a stop of our broker waits to give back the size and the delivery mode. */
const DETACH_TIMEOUT_MS = 2000;
const HEADLESS = 'headless: it has no terminal';

export interface WorkerOptions {
  record: WorkerRecord;
  /** `new`: we saw it spawn, and have all its output. `stored`: an earlier broker of ours knew it. */
  origin: 'new' | 'found' | 'stored';
  connection: RelayConnection;
  adopt: (source: Source) => AgentView;
  save: (record: WorkerRecord) => Promise<void>;
}

/** One process of a Relay broker, as a source. It never speaks to a later holder of its name. */
export class RelayWorker extends EventEmitter<SourceEvents> implements Source {
  readonly answersQueries = true;
  readonly agent: AgentView;
  readonly screen: WorkerScreen;
  readonly injections = new Injections(() => this.emit('change'));
  record: WorkerRecord;
  tty: string | undefined;
  /** Its row of Relay's last list. Without one it is out of reach, and nothing is sent. */
  private listing?: Listing;
  private ended = false;
  private readonly drivers: Drivers;
  private readonly input: WorkerInput;
  /** The message for which the screen and the input socket were last made ready. */
  private expected?: string;

  constructor(private readonly options: WorkerOptions) {
    super();
    // Every input socket listens.
    this.setMaxListeners(0);
    const { record, origin, connection } = options;
    const { name, instance } = record.agent;
    const api = () => this.api();
    const changed = () => void this.emit('change');
    this.record = record;
    this.input = new WorkerInput(connection, {
      ...{ name, instance, changed },
      holderOfName: () => (this.listing && isIdentified(this.listing) ? instance : undefined),
      backpressure: (active) => this.emit('backpressure', active),
      wrote: () => this.screen.mirror.check(),
    });
    this.agent = options.adopt(this);
    this.screen = new WorkerScreen(
      this,
      this.agent,
      this.address,
      async () => api().snapshot(name),
      origin === 'new',
    );
    const owner: DriversOwner = {
      ...{ name, api, changed },
      size: () => this.screen.size(),
      resizing: (request) => this.screen.resizing(request),
      store: (debt) => this.save({ debt }),
      flushed: () => this.injections.flushed(),
      isUnexplained: () => this.screen.mayShowHint || this.isRelayTyping(),
    };
    const inherited = { size: origin === 'stored' && !record.headless, mode: record.debt };
    this.drivers = new Drivers(this.id, this.agent, owner, inherited);
    this.agent.onChange(() => this.expectMessage());
    if (origin !== 'stored') this.save({}).catch(logged('saving a Relay worker'));
  }

  get id(): string {
    return this.record.agent.id;
  }

  private get address(): string {
    return formatAddress(this.record.agent);
  }

  get name(): string {
    return this.record.agent.name;
  }

  get pid(): number | null {
    return this.record.identity.pid ?? null;
  }

  get headless(): boolean {
    return this.record.headless;
  }

  get condition(): Condition {
    const { listing } = this;
    const { connection } = this.options;
    if (!listing && connection.isOpen) return { status: 'starting', doubt: 'it is not listed yet' };
    if (!listing) {
      const { message } = connection.problem;
      return { status: 'unreachable', doubt: message, notice: message, inputLost: true };
    }
    if (this.headless) {
      const status = listing.current_state === 'idle' ? 'idle' : 'working';
      return { status, doubt: `it is ${HEADLESS}`, notice: HEADLESS };
    }
    return {
      ...(this.doubtAboutInput() ?? this.screen.condition),
      notice: this.drivers.notice,
      otherTypists: true,
      inputLost: this.input.lost,
    };
  }

  is(listing: Identity): boolean {
    return isSameProcess(this.record.identity, listing);
  }

  /** Relay lists it, for the first time since an outage or once more. */
  found(listing: Listing): void {
    const wasAway = !this.listing;
    this.listing = listing;
    const hasStarted = (listing.pid ?? null) !== this.pid;
    if (hasStarted) this.save({ identity: Identity.parse(listing) }).catch(logged('saving a pid'));
    if ((wasAway || hasStarted) && !this.headless && !this.tty) void this.findTerminal(listing);
    if (wasAway && !this.headless) {
      this.screen.mirror.resume();
      if (this.drivers.any || this.expected) this.input.open();
    }
    this.drivers.review(wasAway);
    this.emit('change');
  }

  /** The events socket is down, so we would not hear of its end. */
  lose(): void {
    this.screen.mirror.pause();
    this.screen.mirror.doubt();
    this.listing = undefined;
    this.injections.clear();
    this.input.close(this.options.connection.problem);
    this.emit('change');
  }

  receive(chunk: OutputChunk): void {
    if (this.headless) return;
    this.input.sawOutput();
    this.screen.mirror.receive(chunk);
  }

  /** Relay does not pass on the exit status. */
  exit(): void {
    this.stop(new AgentsError('not_running', 'the program has ended'));
    this.emit('exit', null);
  }

  async write(bytes: Uint8Array): Promise<void> {
    this.api();
    await this.input.write(bytes);
  }

  resize(size: Size): void {
    this.drivers.resize(size);
  }

  /** Relay cannot be asked to wait, and sends all output as it comes. */
  setPaused(): void {}

  poll(): void {}

  /** For a worker that we have just spawned. It takes no lease. */
  setFirstSize(size: Size): Promise<void> {
    return this.screen.resizing(async () => {
      await this.api().resize(this.name, size);
      return size;
    });
  }

  async drawn(): Promise<void> {
    this.api();
    await this.screen.drawn();
  }

  setDriver(client: object, driver?: Driver): void {
    if (this.headless || this.ended) return;
    this.drivers.set(client, driver);
    if (driver && this.listing) this.input.open();
  }

  /** Older brokers have no guard on a release, so the list is asked first. */
  async kill(): Promise<void> {
    const { connection } = this.options;
    await connection.refresh();
    if (this.ended) return;
    await this.api().release(this.name, this.record.identity.generation ?? undefined);
    await connection.refresh();
    if (!this.ended) throw new AgentsError('failed', `Relay still lists ${this.address}`);
  }

  /** Lets go of the worker, which runs on. */
  async detach(): Promise<void> {
    const givenBack = this.drivers.giveBack();
    const late = () => new AgentsError('timeout', 'Relay did not answer');
    await withDeadline(givenBack, DETACH_TIMEOUT_MS, late).catch(logged('leaving a Relay worker'));
    this.stop(new AgentsError('unreachable', `${this.address} is no longer attached`));
  }

  private stop(reason: Error): void {
    this.ended = true;
    this.listing = undefined;
    this.screen.mirror.close();
    this.input.close(reason);
    this.drivers.end();
    this.injections.clear();
  }

  private api(): RelayApi {
    if (!this.listing) throw this.options.connection.problem;
    return this.options.connection.api;
  }

  async save(changes: Partial<WorkerRecord>): Promise<void> {
    this.record = { ...this.record, ...changes };
    if (!this.ended) await this.options.save(this.record);
  }

  private async findTerminal(listing: Listing): Promise<void> {
    this.tty = await localTerminal(this.api().pid, listing);
    if (this.tty) await this.agent.readAgain();
  }

  /** A silent events socket may be a dead one, so no message goes by a screen of unknown age. */
  private expectMessage(): void {
    const next = this.agent.nextMessage();
    if (next === this.expected) return;
    this.expected = next;
    if (!next || !this.listing || this.headless) return;
    this.input.open();
    this.screen.mirror.verify();
  }

  private doubtAboutInput(): Condition | undefined {
    const { lost, refusal, opening } = this.input;
    if (lost || refusal) return { doubt: refusal ?? 'the input connection to Relay is lost' };
    if (this.isRelayTyping() || this.drivers.mode.pending > 0)
      return { doubt: 'Relay has a message of its own to type there' };
    return opening
      ? { doubt: 'the input connection to Relay is opening', settling: true }
      : undefined;
  }

  private isRelayTyping(): boolean {
    return this.injections.any || Boolean(this.listing?.pending_messages);
  }
}
