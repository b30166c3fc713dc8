import { isBox, noSuchHost } from '../../protocol/address';
import type { Box, Host as HostAddress } from '../../protocol/host';
import type { Store } from '../store/store';
import type { AddedHost, Host, HostContext } from './host';
import { HostList } from './host-list';
import { HostRecords } from './host-records';
import { probe } from './relay/connection';
import { RelayHost } from './relay/relay-host';
import { WorkerRecord } from './relay/worker-record';
import { PaneRecord } from './tmux/pane-record';
import { listSessions, noServer } from './tmux/server';
import { TmuxHost } from './tmux/tmux-host';

/** The hosts whose agents this broker runs. Only this file knows what types there are. */
export class Hosts {
  /** It also has the hosts with a broker of their own, which each client reaches by itself. */
  readonly list: HostList;
  private readonly added = new Map<string, AddedHost>();
  private readonly workers: HostRecords<WorkerRecord>;
  private readonly panes: HostRecords<PaneRecord>;

  constructor(
    private readonly local: Host,
    store: Store,
    private readonly context: HostContext,
  ) {
    this.list = new HostList(store);
    const names = this.list.all().map(({ name }) => name);
    this.workers = new HostRecords(store.collection('relay-workers', WorkerRecord), names);
    this.panes = new HostRecords(store.collection('tmux-panes', PaneRecord), names);
  }

  start(): void {
    this.local.start();
    for (const address of this.list.all()) if (!isBox(address)) this.open(address);
  }

  all(): Host[] {
    return [this.local, ...this.added.values()];
  }

  find(name: string): Host | undefined {
    return this.all().find((host) => host.name === name);
  }

  get(name: string): Host {
    const host = this.find(name);
    if (!host) throw noSuchHost(name);
    return host;
  }

  async add(address: HostAddress): Promise<void> {
    if (isBox(address)) return this.list.add(address);
    this.list.checkFree(address.name);
    if (address.type === 'relay') await probe(address);
    else if (!(await listSessions(address))) throw noServer(address);
    await this.list.add(address);
    await this.open(address).catchUp();
  }

  async remove(name: string): Promise<void> {
    await this.list.remove(name);
    const host = this.added.get(name);
    this.added.delete(name);
    await host?.close();
  }

  /** For a command that is about to look at the agents of one host, or of all. */
  async catchUp(name?: string): Promise<void> {
    const hosts = this.all().filter((host) => host.name === (name ?? host.name));
    await Promise.all(hosts.map((host) => host.catchUp()));
  }

  private open(address: Exclude<HostAddress, Box>): Host {
    const host =
      address.type === 'relay'
        ? new RelayHost(address, this.context, this.workers)
        : new TmuxHost(address, this.context, this.panes);
    this.added.set(host.name, host);
    host.start();
    return host;
  }
}
