import type { Fleet } from '../client/fleet';
import { spawnAgent, type SpawnOptions } from '../client/spawn-agent';
import { findSetup, type Setup } from '../client/worktree-setup';
import { formatAddress, parseAddress } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';
import { messageOf } from '../protocol/errors';
import { MAX_AGENTS } from '../protocol/limits';
import { printableLine, revealed } from '../protocol/text';
import { confirm } from './confirm';
import { printError } from './output';
import { withProgress } from './progress';

export type StartOptions = SpawnOptions & { approveSetup?: boolean };

export const APPROVE_SETUP_FLAG = [
  '--approve-setup',
  "approve the project's set-up command for worktrees without being asked",
] as const;

/** What `spawn` and `up` share: the question about a worktree's set-up, and the progress. */
export async function startAgent(
  fleet: Fleet,
  address: string,
  { approveSetup = false, ...options }: StartOptions,
): Promise<AgentInfo> {
  let doing = `starting ${address}`;
  if (options.worktree) {
    const setup = await findSetup(fleet, parseAddress(address).host, options.cwd);
    const runs = setup && (setup.approved || (await seekApproval(setup, approveSetup)));
    doing = `making a worktree for ${address}${runs ? `, and running ${setup.command}` : ''}`;
  }
  return withProgress(doing, spawnAgent(fleet, address, options));
}

/** The same on `@HOST`, under a name made from the program's. */
export async function startUnnamed(
  fleet: Fleet,
  atHost: string,
  options: StartOptions,
): Promise<AgentInfo> {
  const host = atHost.slice(1);
  const [{ freeName }, { invocationsOf }] = await Promise.all([
    import('../client/names'),
    import('../kinds/invocation'),
  ]);
  const [innermost] = invocationsOf(options.command);
  const agents = await (await fleet.broker(host)).call('list', {});
  const taken = agents.filter((agent) => agent.host === host).map(({ name }) => name);
  for (;;) {
    const name = freeName(innermost?.program ?? '', taken);
    try {
      return await startAgent(fleet, formatAddress({ name, host }), options);
    } catch (error) {
      // Another spawn has got there first.
      if (!messageOf(error).endsWith('is already taken') || taken.push(name) > MAX_AGENTS)
        throw error;
    }
  }
}

export function startedLine(agent: AgentInfo): string {
  const place = agent.branch ? ` on the branch ${agent.branch}, in ${agent.cwd}` : '';
  return printableLine(`started ${formatAddress(agent)}${place}`);
}

async function seekApproval(setup: Setup, given: boolean): Promise<boolean> {
  const ask = () => {
    const command = revealed(setup.command).replace(/^/gm, '    ');
    process.stderr.write(`${revealed(setup.file)} prepares each worktree with:\n${command}\n`);
    return confirm('Run it, now and from now on?');
  };
  const approved = given || (process.stdin.isTTY && process.stderr.isTTY && (await ask()));
  if (approved) await setup.approve();
  else
    printError(
      `skipping the set-up command of ${setup.file}, which is not approved`,
      'Read it, then add --approve-setup.',
    );
  return approved;
}
