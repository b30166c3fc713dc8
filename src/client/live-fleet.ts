import { EventEmitter } from 'node:events';
import { isBox, LOCAL_HOST } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';
import type { KnownHost, Box } from '../protocol/host';
import { oneAtATime } from '../system/serial-queue';
import type { TerminalFacts } from '../protocol/routes/broker';
import type { BrokerClient } from './broker-client';
import { BrokerWatch, type Presence, type Topic } from './broker-watch';
import { inCreationOrder, type Fleet, type HostInfo } from './fleet';
import { HostWatch } from './box/host-watch';
import { onWake } from './box/wake';

export interface LiveHost extends HostInfo {
  /** The link works, whether or not the broker behind it does. */
  linked?: boolean;
  /** Its `gone` agents were ended by `broker stop`, and not by a crash or a reboot. */
  stopped?: boolean;
}

export interface LiveOptions {
  /** No other box is connected to. */
  onlyHost?: string;
  /** The panes of the boxes keep the SSH agent that they have. */
  view?: boolean;
}

/** The agents of every host, kept current. The first `change` waits for no host. */
export class LiveFleet extends EventEmitter<{ change: []; changed: [Topic] }> {
  private readonly local: BrokerWatch;
  private readonly boxes = new Map<string, HostWatch>();
  /** Missing until the local broker has first been asked. */
  private known?: KnownHost[];
  private lastPresence: Presence = 'connecting';
  private terminal?: TerminalFacts;
  private stopWakeWatch?: () => void;
  private closed = false;

  constructor(
    readonly fleet: Fleet,
    private readonly options: LiveOptions = {},
  ) {
    super();
    // From here on the terminal is the TUI's, and only `login` may ask on it.
    fleet.prompts = false;
    this.local = new BrokerWatch(fleet.local, {
      change: () => this.localChanged(),
      changed: (topic) => (topic === 'hosts' ? void this.refresh() : this.emit('changed', topic)),
    });
  }

  get agents(): AgentInfo[] {
    return inCreationOrder([this.local, ...this.boxes.values()].map(({ agents }) => agents));
  }

  get hosts(): LiveHost[] {
    return (this.known ?? []).flatMap((host): LiveHost | [] => {
      if (!isBox(host)) return host;
      const { name, type, target } = host;
      const box = this.boxes.get(name);
      return box
        ? { name, type, target, ...box.status, linked: box.linked, stopped: box.stopped }
        : [];
    });
  }

  /** Of the local broker. It leaves `connecting` once `agents` is first known. */
  get presence(): Presence {
    return this.local.presence;
  }

  /** Whether there is nothing left to show: the local broker is gone, and there is no other host. */
  get deserted(): boolean {
    return this.presence === 'gone' && this.boxes.size === 0;
  }

  host(name: string): LiveHost | undefined {
    return this.hosts.find((host) => host.name === name);
  }

  /** Where to start something that works on this agent's files. tmux's panes are on this machine. */
  hostBeside({ host }: Pick<AgentInfo, 'host'>): string {
    return this.host(host)?.type === 'tmux' ? LOCAL_HOST : host;
  }

  brokerOf({ host }: Pick<AgentInfo, 'host'>): BrokerClient {
    return this.boxes.get(host)?.client ?? this.local.broker;
  }

  /** Tries a box at once, and starts its broker even if that was stopped. `hosts` shows how it went. */
  retry(name: string): void {
    this.boxes
      .get(name)
      ?.connect('person')
      .catch(() => {});
  }

  /** The same, and ssh may ask on the terminal, which the caller must leave alone until it settles. */
  async login(name: string): Promise<void> {
    await this.boxes.get(name)?.connect('prompt');
  }

  /** Tells every box about this terminal, now and whenever it connects. */
  introduce(facts: TerminalFacts): void {
    this.terminal = { ...this.terminal, ...facts };
    for (const { client, status } of this.boxes.values())
      if (status.state === 'connected') this.describeTerminal(client);
  }

  /** Keys that closed panes still have on their way to a box get a moment to arrive. */
  async close(): Promise<void> {
    this.closed = true;
    this.stopWakeWatch?.();
    this.local.close();
    await Promise.all([...this.boxes.values()].map((box) => box.leave()));
  }

  private localChanged(): void {
    const moved = this.presence !== this.lastPresence;
    this.lastPresence = this.presence;
    if (moved && (this.presence === 'connected' || !this.known)) void this.refresh();
    this.changed();
  }

  private changed(): void {
    if (this.known && !this.closed) this.emit('change');
  }

  /** One at a time, so that an older list never replaces a newer one. */
  private readonly refresh = oneAtATime(async () => {
    const hosts = await this.fleet.knownHosts().catch(() => this.known ?? []);
    await this.watchBoxes(hosts);
    this.known = hosts;
    this.changed();
  });

  private async watchBoxes(hosts: KnownHost[]): Promise<void> {
    const wanted = hosts
      .filter(isBox)
      .filter(({ name }) => name === (this.options.onlyHost ?? name));
    for (const [name, box] of this.boxes) {
      const host = wanted.find((each) => each.name === name);
      if (host && sameWay(host, box.client.transport.host)) continue;
      box.close();
      this.boxes.delete(name);
      this.fleet.forget(name);
    }
    for (const host of wanted.filter(({ name }) => !this.boxes.has(name))) {
      const client = await this.fleet.clientOf(host);
      if (this.closed) return;
      const watch = new HostWatch(client, {
        change: () => this.changed(),
        changed: (topic) => this.emit('changed', topic),
        connected: () => {
          this.describeTerminal(client);
          if (!this.options.view) client.transport.connection?.attach();
        },
      });
      this.boxes.set(host.name, watch);
      this.stopWakeWatch ??= onWake(() => this.boxes.forEach((box) => box.woke()));
    }
  }

  private describeTerminal(client: BrokerClient): void {
    if (this.terminal) client.call('attach', this.terminal).catch(() => {});
  }
}

function sameWay(a: Box, b: Box): boolean {
  const way = (box: Box) =>
    JSON.stringify([
      box.type,
      box.target,
      box.command,
      box.type === 'ssh' ? box.config : box.folder,
    ]);
  return way(a) === way(b);
}
