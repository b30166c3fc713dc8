// What `host add` and `host install` do for a box.
import { checkHostName, LOCAL_HOST } from '../../protocol/address';
import type { AgentInfo } from '../../protocol/agent';
import { AgentsError, codeOf } from '../../protocol/errors';
import type { Box } from '../../protocol/host';
import { isRunning } from '../../protocol/status';
import { BUILD, VERSION } from '../../protocol/version';
import { BrokerClient } from '../broker-client';
import type { Fleet } from '../fleet';
import { resumeEnded } from '../resume-agents';
import { LinkFailure } from './failure';
import { HostClient } from './host-client';
import { install, runOnBox } from './install';
import { agentsCommand, INSTALL_FOLDER } from './remote-command';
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

/** Asks the person whether these agents may end. They are missing if their broker would not say. */
export type MayEnd = (running: AgentInfo[] | undefined) => Promise<boolean>;

/** Copies this build to the box, and moves its broker to it. Gives lines that say what was done. */
export async function installOnBox(
  { local, prompts }: Fleet,
  name: string,
  mayEnd: MayEnd,
): Promise<string[]> {
  const { command, ...host } = await local.call('installTarget', { name });
  await install(host, prompts);
  await local.call('installed', { name });
  const upgraded = await upgradeBroker(host, prompts, mayEnd).catch((error: unknown) => {
    if (!(error instanceof AgentsError)) throw error;
    throw new AgentsError(error.code, `installed, but ${error.message}`, error.hint);
  });
  return [
    `installed agents ${VERSION} on ${name}, in ~/${INSTALL_FOLDER}`,
    ...(command === undefined ? [] : [`it takes the place of the remote command ${command}`]),
    ...upgraded,
  ];
}

async function upgradeBroker(host: Box, mayAsk: boolean, mayEnd: MayEnd): Promise<string[]> {
  const { status, agents, build } = await visit(host, mayAsk).catch((error: unknown) => {
    if (codeOf(error) !== 'protocol') throw error;
    return { status: undefined, agents: undefined, build: undefined };
  });
  if (build === BUILD) return [];
  if (!status || status.keeper !== undefined) {
    await runOnBox(host, agentsCommand(host, ['broker', 'restart']), mayAsk);
    return ['its broker was restarted, and its agents carry on'];
  }
  const running = agents.filter((agent) => agent.host === LOCAL_HOST && isRunning(agent.status));
  if (!(await mayEnd(running))) return [];
  await runOnBox(host, agentsCommand(host, ['broker', 'stop']), mayAsk);
  // From here and not there, so that they get the environment of a login.
  return withBroker(host, mayAsk, async (broker) => [
    'its broker was replaced',
    ...(await resumeEnded(broker, host.name, running)),
  ]);
}

function visit(host: Box, mayAsk: boolean) {
  return withBroker(host, mayAsk, async (broker) => {
    const [status, agents] = await Promise.all([
      broker.call('status', {}),
      broker.call('list', {}),
    ]);
    return { status, agents, build: broker.build };
  });
}

async function withBroker<T>(
  host: Box,
  mayAsk: boolean,
  work: (broker: BrokerClient) => Promise<T>,
): Promise<T> {
  const transport = new BoxTransport(host);
  try {
    await transport.logIn(mayAsk);
    return await work(new BrokerClient(transport));
  } finally {
    transport.close();
  }
}
