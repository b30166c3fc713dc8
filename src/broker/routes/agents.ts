import { LOCAL_HOST } from '../../protocol/address';
import { AgentsError } from '../../protocol/errors';
import type { agentRoutes } from '../../protocol/routes/agents';
import { withDeadline } from '../../system/wait';
import { encodeKey, parseKeyName } from '../../terminal/input/key-names';
import { historyPage, screenText } from '../screen-text';
import type { Handlers } from './handlers';

/** How long `keys` waits for a program that is not reading. */
const KEYS_TIMEOUT_MS = 10_000;

export const agentHandlers: Handlers<typeof agentRoutes> = {
  async spawn(request, { broker, signal }) {
    const id = await broker.hosts.get(request.host ?? LOCAL_HOST).spawn(request, signal);
    const agent = broker.registry.get({ id });
    await broker.projects.settled(agent);
    return agent.info();
  },

  async list(_request, { broker }) {
    await broker.hosts.catchUp();
    broker.changeWatch.refreshAll();
    return broker.registry.all().map((agent) => agent.info());
  },

  get: (request, { broker }) => broker.registry.get(request.agent).info(),

  async read({ agent: ref, ...options }, { broker }) {
    const agent = broker.registry.get(ref);
    agent.checkTerminal();
    await agent.source?.drawn();
    return { text: await screenText(agent.screen, options) };
  },

  history: (request, { broker }) => historyPage(broker.registry.get(request.agent).screen, request),

  async keys({ keys = [], literal = '', ...request }, { broker }) {
    const agent = broker.registry.get(request.agent);
    const encoded = keys.map((name) => {
      const key = parseKeyName(name);
      return key ? encodeKey(key, agent.screen.modes) : name;
    });
    const typed = agent.keyboard.type(Buffer.from(literal + encoded.join('')));
    await withDeadline(typed, KEYS_TIMEOUT_MS, () => {
      const cause = `${agent.address} is not reading its input`;
      return new AgentsError(
        'timeout',
        cause,
        'The keys are waiting for it; do not send them again.',
      );
    });
    return {};
  },

  async kill(request, { broker }) {
    const agent = broker.registry.get(request.agent);
    await agent.kill();
    await agent.update({ exit: agent.record.exit ?? { code: null } });
    return agent.info();
  },

  remove(request, { broker }) {
    const { worker, agent } = broker.worktrees.find(request.agent);
    return broker.worktrees.remove(worker, request, agent && (() => broker.remove(agent)));
  },

  async rename(request, { broker }) {
    const agent = broker.registry.get(request.agent);
    agent.check('rename');
    const [name, before] = [request.name.normalize(), agent.record];
    if (name === before.name) return agent.info();
    broker.registry.checkFree({ name, host: before.host });
    await agent.update({ name }).catch((error: unknown) => {
      agent.update({ name: before.name }).catch(() => {});
      throw error;
    });
    return agent.info();
  },
};
