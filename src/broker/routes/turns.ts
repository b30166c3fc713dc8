import type { turnRoutes } from '../../protocol/routes/turns';
import { answer } from '../answer';
import { waitForTurn } from '../waits';
import type { Handlers } from './handlers';

export const turnHandlers: Handlers<typeof turnRoutes> = {
  async report({ agent, session, ...report }, { broker }) {
    await broker.registry.get(agent).report({ ...report, conversation: session });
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
    const agent = broker.registry.get(request.agent);
    agent.dispatch({ type: 'seen' });
    return { answer: agent.record.answer };
  },

  seen(request, { broker }) {
    broker.registry.get(request.agent).dispatch({ type: 'seen' });
    return {};
  },

  answer: ({ agent, ...request }, { broker }) => answer(broker.registry.get(agent), request),
};
