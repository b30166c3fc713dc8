// The calls that run git. It gets this process's environment, unless it runs on another machine.
import { AgentsError, codeOf } from '../protocol/errors';
import { WORKTREE_TIMEOUT_MS } from '../protocol/limits';
import type { Request, Response } from '../protocol/routes';
import { callerEnvironment } from '../system/inherit';
import type { BrokerClient } from './broker-client';
import type { Located } from './fleet';

const SLOW = { timeoutMs: WORKTREE_TIMEOUT_MS };

type Options<R extends 'diff' | 'merge' | 'remove'> = Omit<Request<R>, 'agent' | 'callerEnv'>;

/** An older broker would ignore an option that it does not know, and do something else. */
export async function checkOffered(broker: BrokerClient, what: string): Promise<void> {
  await broker.call('keptWorktrees', {}).catch((error: unknown) => {
    if (codeOf(error) !== 'unsupported') throw error;
    const cause = `${broker.transport.label} is too old for ${what}`;
    throw new AgentsError('unsupported', cause, 'Upgrade agents there, and restart the broker.');
  });
}

function withGit({ broker, agent }: Located) {
  return { agent, callerEnv: broker.transport.remote ? undefined : callerEnvironment() };
}

export async function readDiff(
  located: Located,
  options: Options<'diff'> = {},
  signal?: AbortSignal,
): Promise<Response<'diff'>> {
  if (options.turn) await checkOffered(located.broker, 'the diff of a turn');
  if (options.to) await checkOffered(located.broker, 'comparing two agents');
  return located.broker.call('diff', { ...withGit(located), ...options }, { ...SLOW, signal });
}

export async function mergeAgent(located: Located, options: Options<'merge'> = {}) {
  if (options.squash) await checkOffered(located.broker, '--squash');
  return located.broker.call('merge', { ...withGit(located), ...options }, SLOW);
}

export function undoTurns(located: Located, turn?: number): Promise<Response<'undo'>> {
  return located.broker.call('undo', { ...withGit(located), turn }, SLOW);
}

export async function removeAgent(
  located: Located,
  options: Options<'remove'> = {},
  signal?: AbortSignal,
) {
  if (options.force) await checkOffered(located.broker, '--force');
  return located.broker.call('remove', { ...withGit(located), ...options }, { ...SLOW, signal });
}
