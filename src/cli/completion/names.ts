// What the local broker knows. A Tab never starts a broker, and never waits for another machine.
import { BrokerClient } from '../../client/broker-client';
import { localTransport } from '../../client/local-broker';
import { findHome } from '../../config/home';
import { formatAddress, isBox, NAME_PATTERN } from '../../protocol/address';
import type { Request, Response, Route } from '../../protocol/routes';

export type Candidate = [word: string, description: string];

const TIMEOUT_MS = 3000;
const PREVIEW_LENGTH = 40;

function ask<R extends Route>(route: R, request: Request<R>): Promise<Response<R>> {
  const broker = new BrokerClient(localTransport(findHome()));
  return broker.call(route, request, { timeoutMs: TIMEOUT_MS });
}

export async function agentNames(): Promise<Candidate[]> {
  const [local, hosts] = await Promise.all([
    ask('list', {}),
    ask('listHosts', { everyType: true }),
  ]);
  const lastSeen = hosts.flatMap((host) =>
    isBox(host) ? host.agents.map((agent) => ({ ...agent, host: host.name })) : [],
  );
  // A Relay worker may have any name, and bash puts a completion on the line unquoted.
  return [...local, ...lastSeen]
    .filter(({ name }) => NAME_PATTERN.test(name))
    .map((agent) => [formatAddress(agent), `${agent.kind} in ${agent.cwd}`]);
}

export async function hostNames(): Promise<Candidate[]> {
  return (await ask('listHosts', { everyType: true })).map(({ name, target }) => [name, target]);
}

export async function messageIds(): Promise<Candidate[]> {
  return (await ask('inbox', { preview: PREVIEW_LENGTH }))
    .filter(({ state }) => state === 'held' || state === 'unconfirmed')
    .map(({ id, agent, text }) => [id, `${agent}: ${text}`]);
}

export async function kindNames(): Promise<Candidate[]> {
  const { kindsInForce } = await import('../../kinds');
  const { loadConfig } = await import('../../config/config');
  return kindsInForce(loadConfig(findHome().configFile).kinds).map(({ name }) => [name, '']);
}
