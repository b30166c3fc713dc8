import type { AgentInfo } from '../protocol/agent';
import { printableLine } from '../protocol/text';
import { confirm } from './confirm';
import { printError } from './output';

/**
 * A broker of the first release has no keeper, so replacing it ends its agents. Says which, and asks.
 * `running` is missing if the broker would not say. `later` is the command that does it another time.
 */
export async function mayEndAgents(
  label: string,
  running: AgentInfo[] | undefined,
  later: string,
): Promise<boolean> {
  if (running?.length === 0) return true;
  const names = printableLine(running?.map(({ name }) => name).join(', ') ?? 'all its agents');
  printError(
    `${label} is too old to hand its agents over. Replacing it ends their turns, drafts and scrollback: ${names}`,
    'Coding agents and shells are then resumed. Any other program stays stopped.',
  );
  if (process.stdin.isTTY && (await confirm('End them, and replace it?'))) return true;
  printError(`warning: ${label} was left running as it is`, `When it suits you: ${later}`);
  return false;
}
