// What `host add` and `host install` do for a box.
import { checkHostName } from '../../protocol/address';
import { AgentsError, codeOf, messageOf } from '../../protocol/errors';
import type { Box } from '../../protocol/host';
import { VERSION } from '../../protocol/version';
import { BrokerClient } from '../broker-client';
import type { Fleet } from '../fleet';
import { LinkFailure } from './failure';
import { HostClient } from './host-client';
import { install } from './install';
import { INSTALL_FOLDER } from './remote-command';
import { BoxTransport } from './transport';

/** Throws why the box cannot be added. If an install would put that right, it is made possible. */
export async function addBox(fleet: Fleet, host: Box): Promise<void> {
  const { local, prompts } = fleet;
  checkHostName(host.name, await fleet.knownHosts());
  const { agents } = await visit(host, prompts).catch(async (error: unknown) => {
    if (error instanceof LinkFailure && error.needs === 'install')
      await local.call('awaitInstall', host);
    throw error;
  });
  await local.call('addHost', host);
  // So that the first frame of a TUI has a place for each.
  await new HostClient({ ...host, agents: [] }, local).remember(agents);
}

/** Gives lines that say what was done. */
export async function installOnBox({ local, prompts }: Fleet, name: string): Promise<string[]> {
  const { command, ...host } = await local.call('installTarget', { name });
  await install(host, prompts);
  await local.call('installed', { name });
  const restart = `To restart it, run "agents broker stop" on ${name}; its agents can be resumed.`;
  const { version } = await visit(host, prompts).catch((error: unknown) => {
    if (codeOf(error) !== 'protocol') throw error;
    throw new AgentsError('protocol', `installed, but ${messageOf(error)}`, restart);
  });
  return [
    `installed agents ${VERSION} on ${name}, in ~/${INSTALL_FOLDER}`,
    ...(command === undefined ? [] : [`it takes the place of the remote command ${command}`]),
    ...(version === VERSION ? [] : [`the broker there is still version ${version}. ${restart}`]),
  ];
}

async function visit(host: Box, mayAsk: boolean) {
  const transport = new BoxTransport(host);
  try {
    await transport.logIn(mayAsk);
    const broker = new BrokerClient(transport);
    const [{ version }, agents] = await Promise.all([
      broker.call('status', {}),
      broker.call('list', {}),
    ]);
    return { version, agents };
  } finally {
    transport.close();
  }
}
