import { EventEmitter } from 'node:events';
import type { Size } from '../../protocol/agent';
import { withDeadline } from '../../protocol/deadline';
import { AgentsError } from '../../protocol/errors';
import type { Agent } from '../agent';
import type { AgentRecord } from '../agent-record';
import { logged } from '../log';
import type { Condition, Driver, Source, SourceEvents } from '../source';
import type { RelayApi } from './api';
import type { RelayConnection } from './connection';
import { DeliveryMode } from './delivery-mode';
import { DraftGuard } from './draft-guard';
import { WorkerInput } from './input';
import { localTerminal } from './local-terminal';
import { SizeLease } from './size-lease';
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
  adopt: (source: Source, save: (record: AgentRecord) => Promise<void>) => Agent;
  save: (record: WorkerRecord) => Promise<void>;
}

/** One process of a Relay broker, as a source. It never speaks to a later holder of its name. */
export class RelayWorker extends EventEmitter<SourceEvents> implements Source {
  readonly answersQueries = true;
  readonly agent: Agent;
  readonly screen: WorkerScreen;
  record: WorkerRecord;
  tty?: string;
  /** Its row of Relay's last list. Without one it is out of reach, and nothing is sent. */
  private listing?: Listing;
  private ended = false;
  private readonly drivers = new Map<object, Driver>();
  private readonly input: WorkerInput;
  private readonly lease: SizeLease;
  private readonly mode: DeliveryMode;
  private readonly guard: DraftGuard;
  /** The message for which the screen and the input socket were last made ready. */
  private expected?: object;

  constructor(private readonly options: WorkerOptions) {
    super();
    // Every input socket listens.
    this.setMaxListeners(0);
    const { record, origin, connection } = options;
    const { id, name, instance } = record.agent;
    const api = () => this.api();
    const changed = () => void this.emit('change');
    this.record = record;
    this.input = new WorkerInput(connection, {
      ...{ name, instance, changed },
      holderOfName: () => (this.listing && isIdentified(this.listing) ? instance : undefined),
      backpressure: (active) => this.emit('backpressure', active),
      wrote: () => this.screen.mirror.check(),
    });
    this.lease = new SizeLease(
      {
        name,
        api,
        size: () => this.screen.size(),
        resizing: (request) => this.screen.resizing(request),
      },
      `agents-${id}`,
      origin === 'stored' && !record.headless,
    );
    this.mode = new DeliveryMode(
      { name, api, changed, store: (debt) => this.save({ debt }) },
      record.debt,
    );
    this.agent = options.adopt(this, (agent) => this.save({ agent }));
    this.screen = new WorkerScreen(
      this,
      this.agent,
      async () => api().snapshot(name),
      origin === 'new',
    );
    this.guard = new DraftGuard(this.agent, {
      isDriven: () => [...this.drivers.values()].some(({ passthrough }) => !passthrough),
      isUnexplained: () => this.screen.mayShowHint || Boolean(this.listing?.pending_messages),
      want: (hold) => this.mode.want(hold),
    });
    this.agent.on('change', () => this.expectMessage());
    if (origin !== 'stored') this.save({}).catch(logged('saving a Relay worker'));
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
    const { listing, mode } = this;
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
      ...(this.doubtAboutInput(listing) ?? this.screen.condition),
      notice: mode.notice ?? this.sizeNotice(),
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
      if (this.drivers.size > 0 || this.expected) this.input.open();
      void this.lease.settle();
    }
    this.guard.review();
    void this.mode.settle();
    this.emit('change');
  }

  /** The events socket is down, so we would not hear of its end. */
  lose(): void {
    this.screen.mirror.pause();
    this.screen.mirror.doubt();
    this.listing = undefined;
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
    if (!this.headless && this.drivers.size > 0) this.lease.want(size);
  }

  /** For a worker that we have just spawned. It takes no lease. */
  setFirstSize(size: Size): Promise<void> {
    return this.screen.resizing(() =>
      this.api()
        .resize(this.name, size)
        .then(() => size),
    );
  }

  async drawn(): Promise<void> {
    this.api();
    await this.screen.drawn();
  }

  setDriver(client: object, driver?: Driver): void {
    if (this.headless || this.ended) return;
    if (driver) this.drivers.set(client, driver);
    else this.drivers.delete(client);
    if (this.drivers.size === 0) void this.lease.release().then(() => this.emit('change'));
    else if (this.listing) this.input.open();
    this.guard.review();
  }

  /** Older brokers have no guard on a release, so the list is asked first. */
  async kill(): Promise<void> {
    const { connection } = this.options;
    await connection.refresh();
    if (this.ended) return;
    await this.api().release(this.name, this.record.identity.generation ?? undefined);
    await connection.refresh();
    if (this.agent.source)
      throw new AgentsError('failed', `Relay still lists ${this.agent.address}`);
  }

  async detach(): Promise<void> {
    this.drivers.clear();
    this.guard.review();
    const givenBack = Promise.all([this.lease.release(), this.mode.settle()]);
    const late = () => new AgentsError('timeout', 'Relay did not answer');
    await withDeadline(givenBack, DETACH_TIMEOUT_MS, late).catch(logged('leaving a Relay worker'));
    this.stop(new AgentsError('unreachable', `${this.agent.address} is no longer attached`));
  }

  private stop(reason: Error): void {
    this.ended = true;
    this.listing = undefined;
    this.screen.mirror.close();
    this.input.close(reason);
    this.lease.forget();
    this.mode.end();
  }

  private api(): RelayApi {
    if (!this.listing) throw this.options.connection.problem;
    return this.options.connection.api;
  }

  private async save(changes: Partial<WorkerRecord>): Promise<void> {
    this.record = { ...this.record, ...changes };
    if (!this.ended) await this.options.save(this.record);
  }

  private async findTerminal(listing: Listing): Promise<void> {
    this.tty = await localTerminal(this.options.connection.api.pid, listing);
    if (this.tty) await this.agent.reader.fresh();
  }

  /** A silent events socket may be a dead one, so no message goes by a screen of unknown age. */
  private expectMessage(): void {
    const [next] = this.agent.courier.queue;
    if (next === this.expected) return;
    this.expected = next;
    if (!next || !this.listing || this.headless) return;
    this.input.open();
    this.screen.mirror.verify();
  }

  private doubtAboutInput(listing: Listing): Condition | undefined {
    const { lost, refusal, opening } = this.input;
    if (lost || refusal) return { doubt: refusal ?? 'the input connection to Relay is lost' };
    if (listing.pending_messages || this.mode.pending > 0)
      return { doubt: 'Relay has a message of its own to type there' };
    return opening
      ? { doubt: 'the input connection to Relay is opening', settling: true }
      : undefined;
  }

  private sizeNotice(): string | undefined {
    if (!this.lease.denied) return undefined;
    const { cols, rows } = this.screen.size();
    return `another Relay client keeps the size at ${cols}x${rows}`;
  }
}
