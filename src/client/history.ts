// The history and the events of every host.
import { setTimeout as pause } from 'node:timers/promises';
import { isBox, LOCAL_HOST, parseAddress } from '../protocol/address';
import { codeOf, messageOf } from '../protocol/errors';
import type { Request } from '../protocol/routes';
import type { AgentEvent, Cursor, LoggedTurn } from '../protocol/routes/history';
import { MAX_WAIT_MS } from '../protocol/turns';
import { FIRST_BACKOFF_MS, STEP_TIMEOUT_MS } from '../system/recovery';
import type { BrokerClient } from './broker-client';
import { askEveryBroker, type Fleet } from './fleet';
import type { LiveFleet } from './live-fleet';

export type LogQuery = Omit<Request<'log'>, 'before'>;

/** A box calls its own machine `local`, and what it has of other hosts is not ours to show. */
function seenFromHere<T extends { host: string }>(
  { transport }: BrokerClient,
  host: string,
  items: T[],
): T[] {
  if (!transport.remote) return items;
  return items.filter((item) => item.host === LOCAL_HOST).map((item) => ({ ...item, host }));
}

/** Each turn once, oldest first. Of two records of a turn, the first in the list counts. */
function inOrder(turns: LoggedTurn[], limit = Infinity): LoggedTurn[] {
  const byKey = new Map(turns.toReversed().map((turn) => [`${turn.agentId} ${turn.turn}`, turn]));
  return [...byKey.values()]
    .sort((a, b) => a.startedAt - b.startedAt || a.turn - b.turn)
    .slice(-limit);
}

/** The turns that the broker of `host` has, oldest first. With a `limit`, the latest so many. */
export async function readLog(
  broker: BrokerClient,
  host: string,
  query: LogQuery,
  signal?: AbortSignal,
): Promise<LoggedTurn[]> {
  const { limit = Infinity } = query;
  const turns: LoggedTurn[] = [];
  for (let before: number | null | undefined; before !== null && turns.length < limit;) {
    const page = await broker.call('log', { ...query, before }, { signal });
    turns.push(...seenFromHere(broker, host, page.turns));
    before = page.earlier;
  }
  return inOrder(turns, limit);
}

/** The same for every host, and a line for each that did not answer. */
export async function searchLog(
  fleet: Fleet,
  query: Omit<LogQuery, 'agent'>,
  signal?: AbortSignal,
): Promise<{ turns: LoggedTurn[]; missing: string[] }> {
  const { found, missing } = await askEveryBroker(fleet, 'turns', (broker, host) =>
    readLog(broker, host, query, signal),
  );
  return { turns: inOrder(found, query.limit), missing };
}

/** The turns of `NAME` or `NAME@HOST`, or else of all agents. */
export async function readHistory(
  fleet: Fleet,
  address: string | undefined,
  query: Omit<LogQuery, 'agent'>,
  signal?: AbortSignal,
): ReturnType<typeof searchLog> {
  if (address === undefined) return searchLog(fleet, query, signal);
  const { broker, agent } = await fleet.locate(address);
  const { host } = parseAddress(address);
  return { turns: await readLog(broker, host, { ...query, agent }, signal), missing: [] };
}

/** What has happened lately on the broker of `host`, a page at a time. */
export async function* eventsSince(
  broker: BrokerClient,
  host: string,
  withinMs: number,
  signal?: AbortSignal,
): AsyncGenerator<AgentEvent[]> {
  for (let after: Cursor | undefined; ;) {
    const { events, cursor } = await broker.call(
      'events',
      { after, withinMs, timeoutMs: 0 },
      { signal },
    );
    if (events.length === 0) return;
    yield seenFromHere(broker, host, events);
    after = cursor;
  }
}

interface Following {
  after?: Cursor;
  following?: boolean;
  /** The latest notice, which is not repeated. */
  said?: string;
}

export interface EventListener {
  /** Nothing more is fetched from that host until it resolves. */
  events(events: AgentEvent[]): Promise<void>;
  /** A host has been lost, or does not offer events, or has pruned some before they were fetched. */
  notice(line: string): void;
}

/**
 * Gives the events of every host from `since` on, by `performance.now`, for as long as the fleet is
 * open. Each request names the last event that was given, so an outage neither loses nor doubles one.
 */
export function followEvents(live: LiveFleet, since: number, listener: EventListener): void {
  const hosts = new Map<string, Following>();
  const say = (host: string, line: string) => {
    if (stateOf(host).said !== line) listener.notice((stateOf(host).said = line));
  };
  const stateOf = (host: string) => {
    const state = hosts.get(host) ?? {};
    hosts.set(host, state);
    return state;
  };
  const isConnected = (host: string) =>
    !live.closed && (host === LOCAL_HOST ? live.presence : live.host(host)?.state) === 'connected';

  async function fetchNext(host: string): Promise<void> {
    const state = stateOf(host);
    const broker = live.brokerOf({ host });
    const request = {
      after: state.after,
      withinMs: performance.now() - since,
      timeoutMs: state.after ? MAX_WAIT_MS : 0,
    };
    const { events, cursor } = await broker.call('events', request, {
      timeoutMs: MAX_WAIT_MS + STEP_TIMEOUT_MS,
    });
    const lost = state.after && events[0] ? events[0].seq - state.after.seq - 1 : 0;
    if (lost > 0) listener.notice(`${lost} of the events on ${host} are no longer stored`);
    Object.assign(state, { after: cursor, said: undefined });
    await listener.events(seenFromHere(broker, host, events));
  }

  async function follow(host: string): Promise<void> {
    while (isConnected(host)) {
      try {
        await fetchNext(host);
      } catch (error) {
        // An older broker is asked again at the next change, since it may have been replaced.
        if (codeOf(error) === 'unsupported')
          return say(host, `no events from ${host}: ${messageOf(error)}`);
        await pause(FIRST_BACKOFF_MS);
      }
    }
  }

  live.on('change', () => {
    const boxes = live.hosts.filter(isBox);
    for (const host of [LOCAL_HOST, ...boxes.map(({ name }) => name)]) {
      const state = stateOf(host);
      const reason =
        host === LOCAL_HOST
          ? live.presence === 'gone' && 'its broker is not running'
          : live.host(host)?.reason;
      if (reason) say(host, `the events on ${host} will follow when it is back: ${reason}`);
      if (state.following) continue;
      state.following = true;
      void follow(host).finally(() => (state.following = false));
    }
  });
}
