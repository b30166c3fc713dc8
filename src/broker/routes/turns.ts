import type { turnRoutes } from '../../protocol/routes/turns';
import { answer } from '../answer';
import { waitForTurn } from '../waits';
import type { Handlers } from './handlers';

/** Only the reports that were under way when a broker ended are sent again. */
const KEPT_REPORT_IDS = 8;

export const turnHandlers: Handlers<typeof turnRoutes> = {
  async report({ agent: ref, session, once, ...report }, { broker }) {
    const agent = broker.registry.get(ref);
    if (once && agent.reportIds.includes(once)) return {};
    if (once) agent.reportIds = [...agent.reportIds, once].slice(-KEPT_REPORT_IDS);
    await agent.report({ ...report, conversation: session });
    // Whoever reports goes on to change files.
    await broker.checkpoints.settled(agent);
    return {};
  },

  async hook(request, { broker }) {
    const agent = broker.registry.get({ instance: request.instance });
    await agent.hooks?.receive(request);
    await broker.checkpoints.settled(agent);
    return {};
  },

  async typed(request, { broker }) {
    const { hooks } = broker.registry.get({ instance: request.instance });
    return (await hooks?.typed?.attach(request)) ?? { command: request.command, env: {} };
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
    const agent = broker.registry.get(request.agent);
    agent.dispatch({ type: 'seen' });
    agent.alerts.clear();
    return {};
  },

  answer: ({ agent, ...request }, { broker }) => answer(broker.registry.get(agent), request),
};
