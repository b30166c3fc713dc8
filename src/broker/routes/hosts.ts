import { isBox } from '../../protocol/address';
import type { KnownHost } from '../../protocol/host';
import type { hostRoutes } from '../../protocol/routes/hosts';
import { countAgents } from '../hosts/tmux/server';
import { moveAgent } from '../resume/move';
import type { Handlers } from './handlers';

/** The first release takes every host that is not Relay's for one to run `ssh` to. It uses tmux as it would Relay. */
function asFirstReleased(host: KnownHost): KnownHost[] {
  if (host.type === 'exec') return [];
  return [host.type === 'tmux' ? { ...host, type: 'relay' } : host];
}

export const hostHandlers: Handlers<typeof hostRoutes> = {
  async addHost(host, { broker }) {
    await broker.hosts.add(host);
    return {};
  },

  async removeHost({ name }, { broker }) {
    await broker.hosts.remove(name);
    return {};
  },

  async listHosts({ catchUp, everyType }, { broker }) {
    if (catchUp) await broker.hosts.catchUp(catchUp === true ? undefined : catchUp);
    const hosts = broker.hosts.list.all().map((host): KnownHost => {
      if (isBox(host)) return host;
      const { type, name, target } = host;
      return { type, name, target, ...broker.hosts.get(name).status };
    });
    return everyType ? hosts : hosts.flatMap(asFirstReleased);
  },

  countTmuxAgents: async (host, { broker }) => ({
    count: await countAgents(host, broker.config.kinds),
  }),

  move: async (request, { broker }) => (await moveAgent(broker, request)).info(),

  async awaitInstall(host, { broker }) {
    await broker.hosts.list.awaitInstall(host);
    return {};
  },

  installTarget: ({ name }, { broker }) => broker.hosts.list.installTarget(name),

  async installed({ name }, { broker }) {
    await broker.hosts.list.installed(name);
    return {};
  },

  async rememberAgents({ name, agents }, { broker }) {
    await broker.hosts.list.update(name, { agents });
    return {};
  },
};
