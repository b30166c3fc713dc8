import { isBox } from '../../protocol/address';
import type { KnownHost } from '../../protocol/host';
import type { hostRoutes } from '../../protocol/routes/hosts';
import type { Handlers } from './handlers';

/** The first release takes every host that is not Relay's for one to run `ssh` to. */
function asFirstReleased(host: KnownHost): KnownHost[] {
  return host.type === 'exec' ? [] : [host];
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
