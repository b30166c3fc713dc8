import type { AgentInfo } from '../protocol/agent';
import { EventFrame } from '../protocol/frames';
import { Link } from '../system/link';
import { RETRIES, type LinkState } from '../system/recovery';
import { parseFrame } from '../system/websocket';
import type { BrokerClient } from './broker-client';
import { dialBroker } from './socket';

export type Topic = Extract<EventFrame, { type: 'changed' }>['topic'];

/** `gone`: it said that it was stopping, or has been away for as long as a pane would try. */
export type Presence = 'connecting' | 'connected' | 'reconnecting' | 'gone';

export interface WatchListener {
  change(): void;
  changed?(topic: Topic): void;
}

/** One broker's agents, kept current. It reconnects until it is closed, and starts no broker. */
export class BrokerWatch {
  presence: Presence = 'connecting';
  /** Whether its `gone` agents were ended on purpose, by `broker stop`. */
  afterStop = false;
  private known = new Map<string, AgentInfo>();
  private readonly link: Link;

  constructor(
    readonly broker: BrokerClient,
    private readonly listener: WatchListener,
  ) {
    this.link = new Link(
      dialBroker(broker, '/events'),
      { retries: Infinity },
      {
        message: (data) => this.receive(parseFrame(EventFrame, data)),
        state: (state) => this.entered(state),
      },
    );
  }

  /** In creation order. While the broker is away they stay listed, as `unreachable`. */
  get agents(): AgentInfo[] {
    const agents = [...this.known.values()];
    if (this.presence === 'connected') return agents;
    return agents.map((agent) => ({ ...agent, status: 'unreachable' }));
  }

  /** Why the broker will not talk to this client, if it has said so. */
  get refusal(): string | undefined {
    return this.link.state.phase === 'refused' ? this.link.state.reason : undefined;
  }

  hurry(): void {
    this.link.hurry();
  }

  close(): void {
    this.link.close();
  }

  private receive(frame: EventFrame | undefined): void {
    if (!frame) return;
    switch (frame.type) {
      case 'changed':
        return this.listener.changed?.(frame.topic);
      case 'agents':
        this.known = new Map(frame.agents.map((agent) => [agent.id, agent]));
        this.presence = 'connected';
        this.afterStop = frame.afterStop ?? false;
        break;
      case 'agent':
        this.known.set(frame.agent.id, frame.agent);
        break;
      case 'removed':
        this.known.delete(frame.id);
        break;
      case 'stopping':
        this.presence = 'gone';
    }
    this.listener.change();
  }

  private entered(state: LinkState): void {
    if (this.presence === 'gone' || (state.phase !== 'waiting' && state.phase !== 'refused'))
      return;
    const presence = state.phase === 'waiting' && state.retry <= RETRIES ? 'reconnecting' : 'gone';
    if (presence === this.presence) return;
    this.presence = presence;
    this.listener.change();
  }
}
