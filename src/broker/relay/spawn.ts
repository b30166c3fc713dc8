import { kindNamed, kindOfCommand } from '../../kinds';
import type { UserKinds } from '../../kinds/kind';
import { formatAddress } from '../../protocol/address';
import { AgentsError } from '../../protocol/errors';
import type { Request } from '../../protocol/routes';
import type { Agent } from '../agent';
import type { Roster } from './roster';

function checkOptions({ env = {}, worktree, mcp }: Request<'spawn'>): void {
  const flags = { '--env': Object.keys(env).length > 0, '--worktree': worktree, '--mcp': mcp };
  for (const [flag, given] of Object.entries(flags)) {
    if (given)
      throw new AgentsError('unsupported', `a Relay worker cannot be started with ${flag}`);
  }
}

/** Has Relay start a worker, with Relay's own environment and, by default, in Relay's own folder. */
export async function spawnWorker(
  roster: Roster,
  request: Request<'spawn'>,
  kinds: UserKinds,
): Promise<Agent> {
  checkOptions(request);
  const { name, command, cwd, kind, size } = request;
  const { connection, launches } = roster;
  const address = formatAddress({ name, host: connection.host.name });
  if (roster.get(name) ?? launches.has(name)) {
    const hint = `Choose another, or free it: agents kill ${address}`;
    throw new AgentsError('conflict', `the name ${address} is already taken`, hint);
  }
  launches.set(name, {
    command,
    cwd: cwd ?? '',
    kind: (kind === undefined ? kindOfCommand(command, kinds) : kindNamed(kind, kinds)).name,
    kindIsExplicit: kind !== undefined,
  });
  try {
    const [cli, ...args] = command;
    await connection.api.spawn({ name, cli, args, cwd });
    await connection.refresh();
  } finally {
    launches.delete(name);
  }
  const worker = roster.get(name);
  if (!worker) throw new AgentsError('not_running', `${address} ended as soon as it had started`);
  if (size) await worker.setFirstSize(size);
  return worker.agent;
}
