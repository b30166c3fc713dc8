import type { turnRoutes } from '../../protocol/routes/turns';
import { waitForTurn } from '../turns/wait';
import type { Handlers } from './handlers';

export const turnHandlers: Handlers<typeof turnRoutes> = {
  async report({ agent, session, ...report }, { broker }) {
    await broker.registry.get(agent).turns.report({ ...report, conversation: session });
    return {};
  },

  async hook({ instance, pid, event }, { broker }) {
    await broker.registry.get({ instance }).hooks?.receive(pid, event);
    return {};
  },

  wait({ agent: ref, ...request }, { broker, signal }) {
    const agent = broker.registry.get(ref);
    agent.checkTerminal();
    return waitForTurn(agent, request, signal);
  },

  result(request, { broker }) {
    const { turns } = broker.registry.get(request.agent);
    turns.markSeen();
    return { answer: turns.latest?.answer ?? null };
  },

  seen(request, { broker }) {
    broker.registry.get(request.agent).turns.markSeen();
    return {};
  },
};
