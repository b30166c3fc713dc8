// The past turns and events of every host.
import { LOCAL_HOST, parseAddress } from '../protocol/address';
import type { Request } from '../protocol/routes';
import type { AgentEvent, Cursor, LoggedTurn } from '../protocol/routes/history';
import type { BrokerClient } from './broker-client';
import { askEveryBroker, type Fleet } from './fleet';

export type LogQuery = Omit<Request<'log'>, 'before'>;

/** A box calls its own machine `local`, and what it has of other hosts is not ours to show. */
export function seenFromHere<T extends { host: string }>(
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
