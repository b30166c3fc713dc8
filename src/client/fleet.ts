import type { Home } from '../config/home';
import { isBox, LOCAL_HOST, noSuchHost, parseAddress } from '../protocol/address';
import type { AgentInfo, AgentRef } from '../protocol/agent';
import { messageOf } from '../protocol/errors';
import type { Host, HostStatus, KnownHost, KnownBox } from '../protocol/host';
import { withProjectNames } from '../protocol/projects';
import { BrokerClient } from './broker-client';
import { ensureBroker, localTransport } from './local-broker';
import type { HostClient } from './box/host-client';

/** With the start of Node, a listing is done within 3 s however many hosts are down. */
export const SURVEY_TIMEOUT_MS = 2500;

/** An agent, and the broker to ask about it. */
export interface Located {
  broker: BrokerClient;
  agent: AgentRef;
}

/** With the address that the person gave for it. */
export interface Named extends Located {
  address: string;
}

export type HostInfo = Pick<Host, 'name' | 'type' | 'target'> & HostStatus;

/** The local broker and the hosts that it knows. */
export class Fleet {
  readonly local: BrokerClient;
  /** Whether ssh may ask for a password on this process's terminal. A listing never lets it. */
  prompts = false;
  private readonly clients = new Map<string, HostClient>();
  private closed = false;

  private constructor(
    readonly home: Home,
    /** From the start of the local broker, if this call started it. */
    readonly warnings: string[],
  ) {
    this.local = new BrokerClient(localTransport(home));
  }

  /** Starts the local broker if need be. Nothing else in the client does. */
  static async open(home: Home): Promise<Fleet> {
    return new Fleet(home, await ensureBroker(home));
  }

  /** A line for each broker that has shown itself to be older than this command. */
  get upgradeAdvice(): string[] {
    return [this.local, ...this.clients.values()].flatMap((broker) => broker.upgradeAdvice ?? []);
  }

  /** The broker that serves a host's agents. For any host but a box that is the local one. */
  async broker(name: string): Promise<BrokerClient> {
    if (name === LOCAL_HOST) return this.local;
    const known = this.clients.get(name);
    if (known) return known;
    const hosts = await this.knownHosts(name);
    const host = hosts.find((each) => each.name === name);
    if (!host) throw noSuchHost(name);
    if (!isBox(host)) return this.local;
    const client = await this.clientOf(host);
    await client.transport.logIn(this.prompts);
    return client;
  }

  async locate(address: string): Promise<Located> {
    const { name, host } = parseAddress(address);
    const broker = await this.broker(host);
    // A process keeps the AGENTS_NAME that it started with, so its own name means its instance.
    const { AGENTS_NAME, AGENTS_INSTANCE, AGENTS_SOCKET } = process.env;
    if (address === AGENTS_NAME && AGENTS_INSTANCE && AGENTS_SOCKET === this.home.socket) {
      return { broker, agent: { instance: AGENTS_INSTANCE } };
    }
    return { broker, agent: broker === this.local ? { name, host } : { name } };
  }

  /** The agents of every host. Those of a box that does not answer are `unreachable`. */
  async list(onUnreachable?: (host: HostInfo) => void, timeoutMs?: number): Promise<AgentInfo[]> {
    const [local, boxes] = await Promise.all([
      this.local.call('list', {}),
      this.survey(undefined, timeoutMs),
    ]);
    for (const { host } of boxes)
      if (isBox(host) && host.state !== 'connected') onUnreachable?.(host);
    return inCreationOrder([local, ...boxes.map(({ agents }) => agents)]);
  }

  /** What the local broker has noted. No box is asked. */
  knownHosts(catchUp?: string | true): Promise<KnownHost[]> {
    return this.local.call('listHosts', { catchUp, everyType: true });
  }

  async hosts(): Promise<HostInfo[]> {
    return (await this.survey(true)).map(({ host }) => host);
  }

  /** The client of every box. Each connects when it is first called, and never asks a question. */
  async boxes(): Promise<HostClient[]> {
    const hosts = await this.knownHosts();
    return Promise.all(hosts.flatMap((host) => (isBox(host) ? this.clientOf(host) : [])));
  }

  /** The one client of a box. It has not connected yet if it is new. */
  async clientOf(host: KnownBox): Promise<HostClient> {
    // Loaded only here, so that a command with no box to reach starts as fast as it can.
    const { HostClient } = await import('./box/host-client');
    const client = this.clients.get(host.name) ?? new HostClient(host, this.local);
    this.clients.set(host.name, client);
    if (this.closed) client.transport.close();
    return client;
  }

  /** Ends the connection to a box that has been removed or changed. */
  forget(name: string): void {
    this.clients.get(name)?.transport.close();
    this.clients.delete(name);
  }

  /** Ends the connections to hosts. */
  close(): void {
    this.closed = true;
    for (const { transport } of this.clients.values()) transport.close();
  }

  private async survey(
    catchUp?: true,
    timeoutMs = SURVEY_TIMEOUT_MS,
  ): Promise<{ host: HostInfo; agents: AgentInfo[] }[]> {
    const deadline = performance.now() + timeoutMs;
    const ask = async (host: KnownHost) => {
      if (!isBox(host)) return { host, agents: [] };
      const { status, agents } = await (await this.clientOf(host)).survey(deadline);
      return { host: { name: host.name, type: host.type, target: host.target, ...status }, agents };
    };
    return Promise.all((await this.knownHosts(catchUp)).map(ask));
  }
}

/** Each agent once. One wrong name stops them all, so that the corrected command does nothing twice. */
export async function locateAll(fleet: Fleet, addresses: string[]): Promise<Named[]> {
  const byId = new Map<string, Named>();
  // One by one, since a host may ask for a password.
  for (const address of addresses) {
    const located = await fleet.locate(address);
    const { id } = await located.broker.call('get', { agent: located.agent });
    if (!byId.has(id)) byId.set(id, { ...located, address });
  }
  return [...byId.values()];
}

/** What all the brokers have of something, and a line for each that did not answer. */
export async function askEveryBroker<T>(
  fleet: Fleet,
  what: string,
  ask: (broker: BrokerClient, host: string) => Promise<T[]>,
): Promise<{ found: T[]; missing: string[] }> {
  const missing: string[] = [];
  const remote = (await fleet.boxes()).map(async (box) => {
    try {
      // A box that is down costs a moment, and one that is up gets all the time that it needs.
      await box.call('status', {}, { timeoutMs: SURVEY_TIMEOUT_MS });
      return await ask(box, box.name);
    } catch (error) {
      missing.push(`the ${what} on ${box.name} are not listed: ${messageOf(error)}`);
      return [];
    }
  });
  return { found: (await Promise.all([ask(fleet.local, LOCAL_HOST), ...remote])).flat(), missing };
}

/** One broker may have been added under two names; its agents then count once. */
export function inCreationOrder(lists: AgentInfo[][]): AgentInfo[] {
  const [local = [], ...boxes] = lists;
  if (boxes.every((agents) => agents.length === 0)) return local;
  const byId = new Map<string, AgentInfo>();
  for (const agent of lists.flat()) {
    const seen = byId.get(agent.id);
    if (!seen || (seen.status === 'unreachable' && agent.status !== 'unreachable'))
      byId.set(agent.id, agent);
  }
  return withProjectNames([...byId.values()].sort((a, b) => a.createdAt - b.createdAt));
}
