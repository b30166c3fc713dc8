import { EventEmitter } from 'node:events';
import * as z from 'zod';
import { checkHostName, noSuchHost } from '../protocol/address';
import { AgentsError } from '../protocol/errors';
import { KnownSshHost, RelayHost, type Host } from '../protocol/host';
import type { Collection } from './store/collection';
import type { Store } from './store/store';

const HostRecord = z.object({
  host: z.discriminatedUnion('type', [KnownSshHost, RelayHost]),
  addedAt: z.number(),
});
type HostRecord = z.infer<typeof HostRecord>;
type StoredHost = HostRecord['host'];

/** The hosts that have been added. `change` is for whatever makes a client connect differently. */
export class Hosts extends EventEmitter<{ change: [] }> {
  private readonly stored: Collection<HostRecord>;
  private readonly records: Map<string, HostRecord>;

  constructor(store: Store) {
    super();
    this.stored = store.collection('hosts', HostRecord);
    const loaded = [...this.stored.load().values()].sort((a, b) => a.addedAt - b.addedAt);
    this.records = new Map(loaded.map((record) => [record.host.name, record]));
  }

  all(): StoredHost[] {
    return [...this.records.values()].map(({ host }) => host);
  }

  get(name: string): StoredHost {
    return this.record(name).host;
  }

  checkFree(name: string): void {
    checkHostName(name, this.all());
  }

  async add(host: Host): Promise<void> {
    this.checkFree(host.name);
    const record = {
      host: host.type === 'ssh' ? { ...host, agents: [] } : host,
      addedAt: Date.now(),
    };
    // Set first, so that two at once cannot both take the name.
    this.records.set(host.name, record);
    await this.stored.save(host.name, record).catch((error: unknown) => {
      this.records.delete(host.name);
      throw error;
    });
    this.emit('change');
  }

  async update(name: string, change: Partial<Pick<KnownSshHost, 'command' | 'agents'>>) {
    const record = this.record(name);
    if (record.host.type !== 'ssh')
      throw new AgentsError('unsupported', `${name} is not an SSH host`);
    record.host = { ...record.host, ...change };
    await this.stored.save(name, record);
    if ('command' in change) this.emit('change');
  }

  async remove(name: string): Promise<void> {
    const record = this.record(name);
    // Gone first, so that no update is written after the removal.
    this.records.delete(name);
    await this.stored.remove(name).catch((error: unknown) => {
      this.records.set(name, record);
      throw error;
    });
    this.emit('change');
  }

  private record(name: string): HostRecord {
    const record = this.records.get(name);
    if (!record) throw noSuchHost(name);
    return record;
  }
}
