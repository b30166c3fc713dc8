import type { AgentInfo } from '../../protocol/agent';
import type { HostStatus } from '../../protocol/host';
import { BrokerWatch, type WatchListener } from '../broker-watch';
import type { BoxConnection } from './connection';
import { statusAfter } from './failure';
import type { HostClient } from './host-client';
import { advance, backoffOf, FIRST, type ReconnectionEvent } from './reconnection';

export interface HostListener extends WatchListener {
  /** Its broker has answered, for the first time or again. */
  connected(): void;
}

/** Keeps one box connected until it is closed, and its agents current. */
export class HostWatch {
  private state = FIRST;
  private connection?: BoxConnection;
  private timer?: NodeJS.Timeout;
  /** Only while the link is up. */
  private watch?: BrokerWatch;
  private wasLive = false;

  constructor(
    readonly client: HostClient,
    private readonly listener: HostListener,
  ) {
    client.transport.redials = false;
    // It takes over a connection that a verb has made, since that may have cost a password.
    this.follow(client.transport.open());
  }

  get status(): HostStatus {
    if ('status' in this.state) return this.state.status;
    switch (this.watch?.presence) {
      case 'connected':
        return { state: 'connected', reason: null };
      case 'connecting':
        return { state: 'connecting', reason: null };
      default:
        return { state: 'unreachable', reason: this.watch?.refusal ?? 'its broker is not running' };
    }
  }

  get agents(): AgentInfo[] {
    if (this.watch?.presence === 'connected') return this.client.own(this.watch.agents);
    return this.client.unreachableAgents(this.status.reason);
  }

  get linked(): boolean {
    return this.state.phase === 'connected';
  }

  /** Whether its `gone` agents were ended on purpose, by `broker stop`. */
  get stopped(): boolean {
    return this.watch?.afterStop ?? false;
  }

  /** Connects now, and starts the box's broker even if it was stopped. */
  async connect(by: 'person' | 'prompt'): Promise<void> {
    if (this.status.state !== 'connected') this.dispatch({ type: 'asked', by });
    await this.connection?.opened;
  }

  woke(): void {
    this.connection?.liveness?.doubt();
    this.dispatch({ type: 'woke' });
  }

  /** Closes it once the other sockets on its link have been. */
  async leave(): Promise<void> {
    this.watch?.close();
    await this.connection?.drain();
    this.close();
  }

  close(): void {
    this.dispatch({ type: 'close' });
  }

  private dispatch(event: ReconnectionEvent): void {
    const previous = this.state;
    const state = (this.state = advance(previous, event));
    if (state === previous) return;
    if (event.type === 'held') return this.changed();
    clearTimeout(this.timer);
    const backoff = backoffOf(state);
    if (backoff) this.timer = setTimeout(() => this.dispatch({ type: 'due' }), backoff);
    if (state.phase === 'connected') this.watch = this.watchBroker();
    else this.hangUp();
    if (state.phase === 'connecting') {
      const options = { reconnect: state.by === 'timer', prompts: state.by === 'prompt' };
      this.follow(this.client.transport.open(options));
    }
    if (state.phase !== 'closed') this.changed();
  }

  private follow(connection: BoxConnection): void {
    this.connection = connection;
    const report = (event: ReconnectionEvent) => {
      if (this.connection === connection) this.dispatch(event);
    };
    connection.opened.then(
      () => report({ type: 'opened' }),
      () => {},
    );
    void connection.wantsTouch.then((why) => report({ type: 'held', status: statusAfter(why) }));
    void connection.closed.then((failure) =>
      report({ type: 'failed', status: statusAfter(failure) }),
    );
  }

  private hangUp(): void {
    this.watch?.close();
    this.watch = this.connection = undefined;
    this.client.transport.hangUp();
  }

  private watchBroker(): BrokerWatch {
    return new BrokerWatch(this.client, {
      change: () => this.changed(),
      changed: (topic) => topic !== 'hosts' && this.listener.changed?.(topic),
    });
  }

  private changed(): void {
    const live = this.watch?.presence === 'connected' ? this.watch : undefined;
    if (live) void this.client.remember(live.agents);
    if (live && !this.wasLive) this.listener.connected();
    this.wasLive = live !== undefined;
    this.listener.change();
  }
}
