import type { Home } from '../config/home';
import { LOCAL_HOST, parseAddress } from '../protocol/address';
import type { AgentInfo, AgentRef } from '../protocol/agent';
import { AgentsError } from '../protocol/errors';
import { BrokerClient } from './broker-client';
import { ensureBroker, localTransport } from './local-broker';

/** An agent, and the broker to ask about it. */
export interface Located {
  broker: BrokerClient;
  agent: AgentRef;
}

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
  broker(host: string): Promise<BrokerClient> {
    if (host === LOCAL_HOST) return Promise.resolve(this.local);
    return Promise.reject(new AgentsError('not_found', `there is no host named ${host}`));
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
