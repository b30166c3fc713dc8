import { MAX_AGENTS, MIB } from '../../../protocol/limits';
import { log, logged } from '../../log';
import { LINGER_MS, type HostContext } from '../host';
import type { HostRecords } from '../host-records';
import type { RelayConnection } from './connection';
import {
  isSameProcess,
  type Identity,
  type Listing,
  type OutputChunk,
  type RelayEvent,
} from './wire';
import { RelayWorker, type WorkerOptions } from './worker';
import { recordOf, type Launched, type WorkerRecord } from './worker-record';

/** Of the output that comes before its worker is listed. The rest is a gap, which a snapshot mends. */
const MAX_EARLY_CHARACTERS = MIB;

/** A name that was spawned, and its output until a list says which process that is. */
interface Birth {
  chunks: OutputChunk[];
  characters: number;
  /** A list has been asked for since, which will show it. */
  due: boolean;
}

/** Keeps one agent for each worker of one Relay host. */
export class WorkerList {
  /** What we know of the workers that we are spawning, by name. */
  readonly launches = new Map<string, Launched>();
  private readonly workers = new Map<string, RelayWorker>();
  private readonly births = new Map<string, Birth>();
  /** Relay lists a worker for a moment after its program has ended. */
  private readonly exited = new Map<string, Identity>();

  constructor(
    private readonly context: HostContext,
    private readonly connection: RelayConnection,
    private readonly records: HostRecords<WorkerRecord>,
  ) {
    connection.on('event', (event) => this.receive(event));
    connection.on('listing', () => this.births.forEach((birth) => (birth.due = true)));
    connection.on('listed', (listings) => this.reconcile(listings));
    connection.on('lost', () => {
      this.births.clear();
      for (const worker of this.workers.values()) worker.lose();
    });
  }

  all(): RelayWorker[] {
    return [...this.workers.values()];
  }

  get(name: string): RelayWorker | undefined {
    return this.workers.get(name);
  }

  add(record: WorkerRecord, origin: WorkerOptions['origin']): RelayWorker {
    const { context, connection, records } = this;
    const { name } = record.agent;
    // Two records of one name are what a crash between a removal and a save leaves.
    const earlier = this.workers.get(name);
    if (earlier) this.end(earlier);
    const worker = new RelayWorker({
      ...{ record, origin, connection },
      adopt: (source) => context.adopt(record.agent, source),
      save: (changed) => records.save(changed),
    });
    worker.screen.on('lost', () => this.checkScreens());
    this.workers.set(name, worker);
    return worker;
  }

  private receive(event: RelayEvent): void {
    const { kind, name, generation, chunk, offset } = event;
    if (kind === 'replay_gap') return this.checkScreens();
    if (typeof name !== 'string') return;
    const worker = this.workers.get(name);
    if (kind === 'worker_stream' && chunk !== undefined) {
      const birth = this.births.get(name);
      if (!birth) worker?.receive({ chunk, offset });
      else if ((birth.characters += chunk.length) < MAX_EARLY_CHARACTERS)
        birth.chunks.push({ chunk, offset });
    } else if (kind === 'agent_spawned') {
      this.births.set(name, { chunks: [], characters: 0, due: false });
    } else if (/^agent_exit(ed)?$/.test(kind) && generation && worker?.is({ generation })) {
      this.exited.set(name, worker.record.identity);
      this.end(worker);
    } else {
      worker?.injections.hear(event);
    }
  }

  private reconcile(listings: Listing[]): void {
    // Relay lists them in no order and gives no time of birth, but pids mostly rise.
    listings.sort((a, b) => (a.workerPid ?? 0) - (b.workerPid ?? 0));
    const byName = new Map(listings.map((listing) => [listing.name, listing]));
    for (const [name, identity] of this.exited) {
      const listing = byName.get(name);
      if (listing && isSameProcess(identity, listing)) byName.delete(name);
      else this.exited.delete(name);
    }
    for (const [name, worker] of this.workers) {
      const listing = byName.get(name);
      if (!listing || !worker.is(listing)) this.end(worker);
    }
    for (const [name, listing] of byName) (this.get(name) ?? this.welcome(listing))?.found(listing);
    for (const [name, { due, chunks }] of this.births) {
      if (!due) continue;
      this.births.delete(name);
      for (const chunk of chunks) this.get(name)?.receive(chunk);
    }
  }

  private welcome(listing: Listing): RelayWorker | undefined {
    const { context, connection } = this;
    const { name } = listing;
    if (this.workers.size >= MAX_AGENTS) return void log('a Relay host has too many workers');
    const record = recordOf(
      connection.host.name,
      listing,
      context.userKinds(),
      this.launches.get(name),
    );
    return this.add(record, this.births.has(name) ? 'new' : 'found');
  }

  private end(worker: RelayWorker): void {
    this.workers.delete(worker.name);
    worker.exit();
    this.records.remove(worker.id).catch(logged('forgetting a Relay worker'));
    setTimeout(() => worker.agent.unlist(), LINGER_MS).unref();
  }

  /** The last chunk of any other worker may have been dropped too, and nothing would show it. */
  private checkScreens(): void {
    for (const { screen } of this.workers.values()) screen.mirror.check();
  }
}
