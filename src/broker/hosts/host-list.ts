import { EventEmitter } from 'node:events';
import * as z from 'zod';
import { checkHostName, isBox, noSuchHost } from '../../protocol/address';
import { AgentsError } from '../../protocol/errors';
import { KnownBox, RelayHost, TmuxHost, Box, type Host } from '../../protocol/host';
import type { Collection } from '../store/collection';
import type { Store } from '../store/store';

const HostRecord = z.object({
  host: z.discriminatedUnion('type', [KnownBox, RelayHost, TmuxHost]),
  addedAt: z.number(),
});
type HostRecord = z.infer<typeof HostRecord>;
type StoredHost = HostRecord['host'];

/** The hosts that have been added. `change` is for whatever makes a client connect differently. */
export class HostList extends EventEmitter<{ change: [] }> {
  private readonly stored: Collection<HostRecord>;
  private readonly records: Map<string, HostRecord>;
  private readonly storedAwaiting: Collection<Box>;
  /** Boxes that were reached, but lack this build. `host install` needs the way to them. */
  private readonly awaiting: Map<string, Box>;

  constructor(store: Store) {
    super();
    this.stored = store.collection('hosts', HostRecord);
    const loaded = [...this.stored.load().values()].sort((a, b) => a.addedAt - b.addedAt);
    this.records = new Map(loaded.map((record) => [record.host.name, record]));
    this.storedAwaiting = store.collection('hosts-to-install', Box);
    this.awaiting = this.storedAwaiting.load();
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
      host: isBox(host) ? { ...host, agents: [] } : host,
      addedAt: Date.now(),
    };
    // Set first, so that two at once cannot both take the name.
    this.records.set(host.name, record);
    await this.stored.propose(host.name, record).catch((error: unknown) => {
      this.records.delete(host.name);
      throw error;
    });
    this.emit('change');
    await this.stopAwaiting(host.name);
  }

  async awaitInstall(host: Box): Promise<void> {
    this.checkFree(host.name);
    this.awaiting.set(host.name, host);
    await this.storedAwaiting.save(host.name, host);
  }

  installTarget(name: string): Box {
    return this.awaiting.get(name) ?? boxOnly(this.get(name));
  }

  installed(name: string): Promise<void> {
    const awaited = this.awaiting.get(name);
    const command = undefined;
    return awaited ? this.add({ ...awaited, command }) : this.update(name, { command });
  }

  async update(name: string, change: Partial<Pick<KnownBox, 'command' | 'agents'>>) {
    const record = this.record(name);
    record.host = { ...boxOnly(record.host), ...change };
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

  private async stopAwaiting(name: string): Promise<void> {
    if (this.awaiting.delete(name)) await this.storedAwaiting.remove(name);
  }

  private record(name: string): HostRecord {
    const record = this.records.get(name);
    if (!record) throw noSuchHost(name);
    return record;
  }
}

function boxOnly(host: StoredHost): KnownBox {
  if (isBox(host)) return host;
  throw new AgentsError('unsupported', `${host.name} has no broker of its own`);
}
