import { recognise } from '../../kinds';
import { invocationsOf, type Invocation } from '../../kinds/invocation';
import type { Kind, UserKinds } from '../../kinds/kind';
import { isInteractive } from '../../kinds/shell/programs';
import type { Process } from '../../system/platform/platform';

/** The process that has an agent's terminal. */
export interface Foreground extends Process, Invocation {
  /** Set for an agent, or a shell or REPL that reads its terminal. Anything else is a command. */
  kind?: Kind;
}

/** The outermost process that takes input, such as the agent under a wrapper script, or else the leader. */
export function foregroundOf(group: Process[], userKinds: UserKinds): Foreground | null {
  for (const process of group) {
    const found = recognise(process.argv, userKinds) ?? agentDespitePrompt(process, userKinds);
    if (found && (found.kind.isAgent || isInteractive(found))) return { ...process, ...found };
  }
  const [leader] = group;
  if (!leader) return null;
  // The leader of a pipeline may have ended, which leaves it without arguments.
  const outermost = invocationsOf(leader.argv).at(-1);
  return { ...leader, program: outermost?.program || 'a command', args: outermost?.args ?? [] };
}

/** What may be run again. Words of a prompt that the system has split could pass for flags. */
export function repeatableCommand({ argv, args, isSplit }: Foreground): string[] {
  return isSplit ? argv.slice(0, argv.length - args.length) : argv;
}

/** In `claude run mkdir -p x`, all from `run` on may be one prompt, and `-p` no flag. */
function agentDespitePrompt({ argv, isSplit }: Process, userKinds: UserKinds) {
  if (!isSplit) return undefined;
  for (const { args } of invocationsOf(argv)) {
    const sure = args.findIndex((arg) => !arg.startsWith('-')) + 1;
    const found = sure > 0 && recognise(argv.slice(0, argv.length - args.length + sure), userKinds);
    if (found && found.kind.isAgent) return { ...found, args };
  }
  return undefined;
}
