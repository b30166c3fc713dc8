import type { hostRoutes } from '../../protocol/routes/hosts';
import type { Handlers } from './handlers';

export const hostHandlers: Handlers<typeof hostRoutes> = {
  async addHost(host, { broker }) {
    await (host.type === 'relay' ? broker.relay.add(host) : broker.hosts.add(host));
    return {};
  },

  async removeHost({ name }, { broker }) {
    await broker.hosts.remove(name);
    await broker.relay.remove(name);
    return {};
  },

  async listHosts({ catchUp }, { broker }) {
    if (catchUp) await broker.relay.catchUp(catchUp === true ? undefined : catchUp);
    return broker.hosts.all().map((host) => {
      if (host.type === 'ssh') return host;
      const { type, name, target } = host;
      return { type, name, target, ...broker.relay.status(name) };
    });
  },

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
