import { resolve } from 'node:path';
import { checkName, LOCAL_HOST, parseAddress } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';
import { WORKTREE_TIMEOUT_MS } from '../protocol/limits';
import type { Request } from '../protocol/routes';
import type { Environment } from '../protocol/routes/agents';
import type { Fleet } from './fleet';

/** A checkout and a set-up are part of a spawn, and each has its own deadline. */
const SPAWN_TIMEOUT_MS = 2 * WORKTREE_TIMEOUT_MS;

export type SpawnOptions = Omit<Request<'spawn'>, 'name' | 'host' | 'callerEnv'>;

/** This process's environment for an agent on `host`. It never leaves this machine. */
export function callerEnvFor(host: string): Environment | undefined {
  return host === LOCAL_HOST ? ({ ...process.env } as Environment) : undefined;
}

/** Starts `NAME` with this process's folder and environment, or `NAME@HOST` with the host's own. */
export async function spawnAgent(
  fleet: Fleet,
  address: string,
  options: SpawnOptions,
): Promise<AgentInfo> {
  const { name, host } = parseAddress(address);
  const broker = await fleet.broker(host);
  const request = {
    ...options,
    name: checkName(name),
    host: broker === fleet.local ? host : undefined,
    cwd: host === LOCAL_HOST ? resolve(options.cwd ?? '.') : options.cwd,
    callerEnv: callerEnvFor(host),
  };
  const timeoutMs = options.worktree ? SPAWN_TIMEOUT_MS : undefined;
  return { ...(await broker.call('spawn', request, { timeoutMs })), host };
}
