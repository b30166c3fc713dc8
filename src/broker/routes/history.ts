import { LOCAL_HOST } from '../../protocol/address';
import type { historyRoutes } from '../../protocol/routes/history';
import { measureTrees } from '../../system/process-tree';
import { waitUntil } from '../../system/wait';
import { findTurns } from '../history/find-turns';
import type { Handlers } from './handlers';

export const historyHandlers: Handlers<typeof historyRoutes> = {
  async log({ agent: ref, ...query }, { broker: { registry, events }, signal }) {
    const isRemoved = ref && 'name' in ref && !registry.find(ref);
    const of = isRemoved
      ? { agent: ref.name, host: ref.host ?? LOCAL_HOST }
      : ref && { agentId: registry.get(ref).id };
    const { turns, earlier } = await findTurns(events, { ...query, of }, signal);
    // A name that the history has never heard of is a mistake, and gets the usual error.
    if (isRemoved && turns.length === 0 && !(await findTurns(events, { of, limit: 1 })).turns[0])
      registry.get(ref);
    const nameNow = (id: string) => registry.find({ id })?.record.name;
    return {
      turns: turns.map((turn) => ({ ...turn, agent: nameNow(turn.agentId) ?? turn.agent })),
      earlier,
    };
  },

  async events({ after, withinMs = 0, timeoutMs }, { broker: { events: list }, signal }) {
    const { last } = list;
    const from = after ?? { seq: last.seq, at: withinMs > 0 ? Date.now() - withinMs : last.at };
    let events = await list.after(from);
    if (events.length === 0) {
      const hasNews = () => list.last !== last || undefined;
      await waitUntil(hasNews, { on: [[list, 'event']], withinMs: timeoutMs, signal });
      events = await list.after(last);
    }
    const { seq, at } = events.at(-1) ?? last;
    return { events, cursor: { seq, at } };
  },

  async resources(_request, { broker }) {
    const running = broker.registry
      .all()
      .flatMap(({ id, source }) => (source?.tty && source.pid ? { id, pid: source.pid } : []));
    const measured = await measureTrees(running.map(({ pid }) => pid));
    return running.flatMap(({ id }, i) => (measured[i] ? { id, ...measured[i] } : []));
  },
};
