import type { hostRoutes } from '../../protocol/routes/hosts';
import type { Handlers } from './handlers';

export const hostHandlers: Handlers<typeof hostRoutes> = {
  async addHost(host, { broker }) {
    await broker.hosts.add(host);
    return {};
  },

  async removeHost({ name }, { broker }) {
    await broker.hosts.remove(name);
    return {};
  },

  listHosts: (_request, { broker }) =>
    broker.hosts.all().map((host) => {
      if (host.type === 'ssh') return host;
      const { type, name, target } = host;
      return { type, name, target, state: 'connecting', reason: null };
    }),

  async awaitInstall(host, { broker }) {
    await broker.hosts.awaitInstall(host);
    return {};
  },

  installTarget: ({ name }, { broker }) => broker.hosts.installTarget(name),

  async installed({ name }, { broker }) {
    await broker.hosts.installed(name);
    return {};
  },

  async rememberAgents({ name, agents }, { broker }) {
    await broker.hosts.update(name, { agents });
    return {};
  },
};
