// Follows the events of every host. Each request names the last event that was given, so an outage
// neither loses nor doubles one.
import { setTimeout as pause } from 'node:timers/promises';
import { isBox, LOCAL_HOST } from '../protocol/address';
import { codeOf, messageOf } from '../protocol/errors';
import type { AgentEvent, Cursor } from '../protocol/routes/history';
import { MAX_WAIT_MS } from '../protocol/turns';
import { FIRST_BACKOFF_MS, MAX_BACKOFF_MS, STEP_TIMEOUT_MS } from '../system/recovery';
import { seenFromHere } from './history';
import type { LiveFleet } from './live-fleet';

export interface EventListener {
  /** Nothing more is fetched from that host until it resolves. */
  events(events: AgentEvent[]): Promise<void>;
  /** A host has been lost, or does not offer events, or has pruned some before they were fetched. */
  notice(line: string): void;
  signal: AbortSignal;
}

/** `since` is a time by `performance.now`. */
export function followEvents(live: LiveFleet, since: number, listener: EventListener): void {
  const followers = new Map<string, Follower>();
  live.on('change', () => {
    for (const host of [LOCAL_HOST, ...live.hosts.filter(isBox).map(({ name }) => name)]) {
      const follower = followers.get(host) ?? new Follower(live, host, since, listener);
      followers.set(host, follower);
      follower.changed();
    }
  });
}

/** Of one broker. It asks only while the fleet is connected to that. */
class Follower {
  private after?: Cursor;
  private isAsking = false;
  /** The latest notice, which is not repeated. */
  private said?: string;

  constructor(
    private readonly live: LiveFleet,
    private readonly host: string,
    private readonly since: number,
    private readonly listener: EventListener,
  ) {}

  changed(): void {
    const { live, host } = this;
    const outage =
      host === LOCAL_HOST
        ? live.presence === 'gone' && 'its broker is not running'
        : live.host(host)?.reason;
    if (outage) this.say(`the events on ${host} will follow when it is back: ${outage}`);
    if (!this.isAsking) void this.follow();
  }

  private get isConnected(): boolean {
    const { live, host } = this;
    return (host === LOCAL_HOST ? live.presence : live.host(host)?.state) === 'connected';
  }

  private async follow(): Promise<void> {
    const { signal } = this.listener;
    this.isAsking = true;
    for (let backoff = FIRST_BACKOFF_MS; this.isConnected && !signal.aborted;) {
      try {
        await this.fetchNext();
        backoff = FIRST_BACKOFF_MS;
      } catch (error) {
        const isOutage = signal.aborted || /^(unreachable|timeout)$/.test(codeOf(error) ?? '');
        if (!isOutage) this.say(`no events from ${this.host}: ${messageOf(error)}`);
        // An older broker is asked again at the next change, since it may have been replaced.
        if (codeOf(error) === 'unsupported') break;
        await pause(backoff, undefined, { signal }).catch(() => {});
        backoff = Math.min(2 * backoff, MAX_BACKOFF_MS);
      }
    }
    this.isAsking = false;
  }

  private async fetchNext(): Promise<void> {
    const { after, host, listener } = this;
    const broker = this.live.brokerOf({ host });
    // The first request returns at once, since only a cursor makes the place exact.
    const request = {
      after,
      withinMs: performance.now() - this.since,
      timeoutMs: after ? MAX_WAIT_MS : 0,
    };
    const options = { signal: listener.signal, timeoutMs: MAX_WAIT_MS + STEP_TIMEOUT_MS };
    const { events, cursor } = await broker.call('events', request, options);
    const lost = after && events[0] ? events[0].seq - after.seq - 1 : 0;
    if (lost > 0) listener.notice(`${lost} of the events on ${host} are no longer stored`);
    this.after = cursor;
    this.said = undefined;
    await listener.events(seenFromHere(broker, host, events));
  }

  private say(line: string): void {
    if (line !== this.said) this.listener.notice(line);
    this.said = line;
  }
}
