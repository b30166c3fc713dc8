import type { turnRoutes } from '../../protocol/routes/turns';
import { answer } from '../answer';
import { waitForTurn } from '../waits';
import type { Handlers } from './handlers';

export const turnHandlers: Handlers<typeof turnRoutes> = {
  async report({ agent: ref, session, ...report }, { broker }) {
    const agent = broker.registry.get(ref);
    await agent.report({ ...report, conversation: session });
    // Whoever reports goes on to change files.
    await broker.checkpoints.settled(agent);
    return {};
  },

  async hook({ instance, pid, event }, { broker }) {
    const agent = broker.registry.get({ instance });
    await agent.hooks?.receive(pid, event);
    await broker.checkpoints.settled(agent);
    return {};
  },

  async wait({ agent: ref, ...request }, { broker, signal }) {
    const agent = broker.registry.get(ref);
    agent.checkTerminal();
    const end = await waitForTurn(agent, request, signal);
    await Promise.all([broker.checkpoints.settled(agent), broker.changeWatch.settled(agent)]);
    return end;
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
