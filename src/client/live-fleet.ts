import { EventEmitter } from 'node:events';
import type { AgentInfo } from '../protocol/agent';
import type { BrokerClient } from './broker-client';
import { BrokerWatch, type Presence, type Topic } from './broker-watch';
import type { Fleet } from './fleet';

/** The agents of every host, kept current. */
export class LiveFleet extends EventEmitter<{ change: []; changed: [Topic] }> {
  private readonly local: BrokerWatch;

  constructor(readonly fleet: Fleet) {
    super();
    this.local = new BrokerWatch(fleet.local, {
      change: () => this.emit('change'),
      changed: (topic) => this.emit('changed', topic),
    });
  }

  get agents(): AgentInfo[] {
    return this.local.agents;
  }

  /** Of the local broker. It leaves `connecting` once `agents` is first known. */
  get presence(): Presence {
    return this.local.presence;
  }

  /** Whether there is nothing left to show: the local broker is gone, and there is no other host. */
  get deserted(): boolean {
    return this.presence === 'gone';
  }

  brokerOf(agent: Pick<AgentInfo, 'host'>): BrokerClient {
    void agent;
    return this.local.broker;
  }

  close(): void {
    this.local.close();
  }
}
