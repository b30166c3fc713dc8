import { Argument, Option, type Command } from 'commander';
import { AgentsError } from '../../protocol/errors';
import { printableLine } from '../../protocol/text';
import type { ProgramFor } from '../completion/candidates';
import { SCRIPTS } from '../completion/scripts';
import { example, print } from '../output';

const SHELLS = Object.keys(SCRIPTS);

export function define(command: Command, programFor: ProgramFor): void {
  command
    .description('print a script that completes verbs, flags, agents and hosts')
    .usage(SHELLS.join('|'))
    .addArgument(new Argument('[shell]').choices(SHELLS))
    .addOption(new Option('--line <line>', 'what the scripts ask').hideHelp())
    .addHelpText(
      'after',
      example(
        'agents completion bash > ~/.local/share/bash-completion/completions/agents',
        'agents completion zsh > "${fpath[1]}/_agents"',
        'agents completion fish > ~/.config/fish/completions/agents.fish',
      ),
    )
    .action(async (shell: keyof typeof SCRIPTS | undefined, { line }: { line?: string }) => {
      if (line !== undefined) return complete(line, programFor);
      if (!shell) throw new AgentsError('usage', `name a shell: ${SHELLS.join(', ')}`);
      print(SCRIPTS[shell]);
    });
}

async function complete(line: string, programFor: ProgramFor): Promise<void> {
  const { candidatesFor } = await import('../completion/candidates');
  const found = await candidatesFor(line, programFor);
  if (typeof found === 'string') return print(found);
  for (const candidate of found) print(candidate.filter(Boolean).map(printableLine).join('\t'));
}
