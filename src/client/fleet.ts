import type { Home } from '../config/home';
import { LOCAL_HOST, noSuchHost, parseAddress } from '../protocol/address';
import type { AgentInfo, AgentRef } from '../protocol/agent';
import type { Host, HostStatus } from '../protocol/host';
import { BrokerClient } from './broker-client';
import { ensureBroker, localTransport } from './local-broker';

/** An agent, and the broker to ask about it. */
export interface Located {
  broker: BrokerClient;
  agent: AgentRef;
}

export type HostInfo = Pick<Host, 'name' | 'type' | 'target'> & HostStatus;

/** The local broker and the hosts that it knows. */
export class Fleet {
  readonly local: BrokerClient;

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

  /** The broker that serves a host's agents. */
  async broker(host: string): Promise<BrokerClient> {
    if (host === LOCAL_HOST) return this.local;
    const known = (await this.local.call('listHosts', {})).find(({ name }) => name === host);
    if (known?.type === 'relay') return this.local;
    throw noSuchHost(host);
  }

  async hosts(): Promise<HostInfo[]> {
    return (await this.local.call('listHosts', {})).filter((host) => host.type === 'relay');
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

  list(): Promise<AgentInfo[]> {
    return this.local.call('list', {});
  }

  /** Ends the connections to hosts. */
  close(): void {}
}
