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

  async listHosts({ catchUp }, { broker }) {
    if (catchUp) await broker.hosts.catchUp(catchUp === true ? undefined : catchUp);
    return broker.hosts.list.all().map((host) => {
      if (host.type === 'ssh') return host;
      const { type, name, target } = host;
      return { type, name, target, ...broker.hosts.get(name).status };
    });
  },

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
