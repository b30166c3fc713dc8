import { noSuchHost } from '../../protocol/address';
import type { HostStatus, RelayHost } from '../../protocol/host';
import type { Request } from '../../protocol/routes';
import { withDeadline } from '../../system/wait';
import type { Agent } from '../agent';
import type { Broker } from '../broker';
import { logged } from '../log';
import type { Collection } from '../store/collection';
import { probe, RelayConnection } from './connection';
import { Roster } from './roster';
import { spawnWorker } from './spawn';
import { WorkerRecord } from './worker-record';

/** How long a command waits for a host before it goes by what is known. */
const CATCH_UP_MS = 1500;

/** The Relay hosts of this broker. Their workers are agents like any other. */
export class RelayHosts {
  private readonly rosters = new Map<string, Roster>();
  private readonly stored: Collection<WorkerRecord>;

  constructor(private readonly broker: Broker) {
    this.stored = broker.store.collection('relay-workers', WorkerRecord);
  }

  /** The workers that an earlier broker knew are listed at once, as unreachable until Relay answers. */
  start(): void {
    for (const host of this.broker.hosts.all()) if (host.type === 'relay') this.connect(host);
    const records = [...this.stored.load().values()];
    for (const record of records.sort((a, b) => a.agent.createdAt - b.agent.createdAt)) {
      const roster = this.rosters.get(record.agent.host);
      if (roster) roster.add(record, 'stored');
      else this.stored.remove(record.agent.id).catch(logged('forgetting a Relay worker'));
    }
  }

  async add(host: RelayHost): Promise<void> {
    this.broker.hosts.checkFree(host.name);
    await probe(host);
    await this.broker.hosts.add(host);
    await catchUp(this.connect(host));
  }

  async remove(name: string): Promise<void> {
    const roster = this.rosters.get(name);
    this.rosters.delete(name);
    await roster?.close();
  }

  status(name: string): HostStatus {
    return this.rosters.get(name)?.connection.status ?? { state: 'connecting', reason: null };
  }

  /** Why the workers of a host are not known, if they are not. */
  problem(name: string): Error | undefined {
    const connection = this.rosters.get(name)?.connection;
    return connection?.isOpen === false ? connection.problem : undefined;
  }

  /** For a command that is about to look at the workers of one host, or of all. */
  async catchUp(name?: string): Promise<void> {
    const rosters = [...this.rosters].filter(([host]) => host === (name ?? host));
    await Promise.all(rosters.map(([, roster]) => catchUp(roster)));
  }

  spawn(host: string, request: Request<'spawn'>): Promise<Agent> {
    const roster = this.rosters.get(host);
    if (!roster) throw noSuchHost(host);
    return spawnWorker(roster, request, this.broker.config.kinds);
  }

  /** After the workers have been detached, which needs the connections. */
  stop(): void {
    for (const { connection } of this.rosters.values()) connection.close();
  }

  private connect(host: RelayHost): Roster {
    const connection = new RelayConnection(host);
    const roster = new Roster(this.broker, connection, this.stored);
    let announced = '';
    connection.on('status', () => {
      const status = JSON.stringify(connection.status);
      if (status !== announced) this.broker.emit('announce', { type: 'changed', topic: 'hosts' });
      announced = status;
    });
    this.rosters.set(host.name, roster);
    return roster;
  }
}

/** How it went shows in the host's status. */
async function catchUp({ connection }: Roster): Promise<void> {
  const caughtUp = connection.catchUp(AbortSignal.timeout(CATCH_UP_MS));
  await withDeadline(caughtUp, CATCH_UP_MS, () => connection.problem).catch(() => {});
}
