import { recognise } from '../../kinds';
import { invocationsOf, type Invocation } from '../../kinds/invocation';
import type { Kind, UserKinds } from '../../kinds/kind';
import { isInteractive } from '../../kinds/shell/programs';
import type { Process } from './terminal-probe';

/** The process that has an agent's terminal. */
export interface Foreground extends Process, Invocation {
  /** Set for an agent, or a shell or REPL that reads its terminal. Anything else is a command. */
  kind?: Kind;
}

/** The outermost process that takes input, such as the agent under a wrapper script, or else the leader. */
export function foregroundOf(group: Process[], userKinds: UserKinds): Foreground | null {
  for (const process of group) {
    const found = recognise(process.argv, userKinds);
    if (found && (found.kind.isAgent || isInteractive(found))) return { ...process, ...found };
  }
  const [leader] = group;
  if (!leader) return null;
  // The leader of a pipeline may have ended, which leaves it without arguments.
  const outermost = invocationsOf(leader.argv).at(-1);
  return { ...leader, program: outermost?.program || 'a command', args: outermost?.args ?? [] };
}
