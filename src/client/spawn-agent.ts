import { resolve } from 'node:path';
import { checkName, LOCAL_HOST, parseAddress } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';
import { AgentsError, messageOf } from '../protocol/errors';
import { WORKTREE_TIMEOUT_MS } from '../protocol/limits';
import { messageText } from '../protocol/message-text';
import type { Request } from '../protocol/routes';
import type { Environment } from '../protocol/routes/agents';
import { callerEnvironment } from '../system/inherit';
import type { Fleet } from './fleet';
import { postMessage, senderName } from './send-message';
import { checkOffered } from './worktrees';

/** A checkout and a set-up are part of a spawn, and each has its own deadline. */
const SPAWN_TIMEOUT_MS = 2 * WORKTREE_TIMEOUT_MS;

export type SpawnOptions = Omit<Request<'spawn'>, 'name' | 'host' | 'callerEnv'> & {
  /** Its first message, which goes through the gate once it has started. */
  prompt?: string;
};

/** This process's environment for an agent on `host`. It never leaves this machine. */
export function callerEnvFor(host: string): Environment | undefined {
  return host === LOCAL_HOST ? callerEnvironment() : undefined;
}

/** Starts `NAME` with this process's folder and environment, or `NAME@HOST` with the host's own. */
export async function spawnAgent(
  fleet: Fleet,
  address: string,
  { prompt, ...options }: SpawnOptions,
): Promise<AgentInfo> {
  const { name, host } = parseAddress(address);
  // A prompt that would be refused must not leave an agent behind.
  const text = prompt === undefined ? undefined : messageText(prompt);
  const broker = await fleet.broker(host);
  if ((options.branch ?? options.base) !== undefined) {
    if (!options.worktree) throw new AgentsError('usage', '--branch and --base need --worktree');
    await checkOffered(broker, '--branch and --base');
  }
  const request = {
    ...options,
    name: checkName(name),
    host: broker === fleet.local ? host : undefined,
    cwd: host === LOCAL_HOST ? resolve(options.cwd ?? '.') : options.cwd,
    callerEnv: callerEnvFor(host),
  };
  const timeoutMs = options.worktree ? SPAWN_TIMEOUT_MS : undefined;
  const spawned = await broker.call('spawn', request, { timeoutMs });
  if (text === undefined) return { ...spawned, host };

  const agent = { id: spawned.id };
  try {
    await postMessage({ broker, agent }, text, { from: await senderName(fleet) });
  } catch (error) {
    const cause = `${address} has started, but its prompt failed: ${messageOf(error)}`;
    throw new AgentsError('failed', cause, `See "agents inbox ${address}".`);
  }
  return { ...(await broker.call('get', { agent })), host };
}
