import type { AgentRecord } from '../agent-record';
import { logged } from '../log';
import type { Collection } from '../store/collection';

/**
 * What is stored of the agents of one type of added host, so that each keeps its id, and with it
 * its held messages, when our broker restarts.
 */
export class HostRecords<T extends { agent: AgentRecord }> {
  private loaded: T[];

  constructor(
    private readonly files: Collection<T>,
    hostNames: string[],
  ) {
    this.loaded = [...files.load().values()].sort((a, b) => a.agent.createdAt - b.agent.createdAt);
    // A crash in the middle of `host rm` leaves some behind.
    const hosts = new Set(this.loaded.map(({ agent }) => agent.host));
    const orphans = [...hosts].flatMap((host) => (hostNames.includes(host) ? [] : this.take(host)));
    for (const { agent } of orphans) this.remove(agent.id).catch(logged('forgetting an agent'));
  }

  /** What an earlier broker stored for this host, in creation order. It is given only once. */
  take(host: string): T[] {
    const taken = this.loaded.filter(({ agent }) => agent.host === host);
    this.loaded = this.loaded.filter(({ agent }) => agent.host !== host);
    return taken;
  }

  save(record: T): Promise<void> {
    return this.files.save(record.agent.id, record);
  }

  remove(id: string): Promise<void> {
    return this.files.remove(id);
  }
}
