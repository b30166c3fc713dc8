import type { Command } from 'commander';
import { mergeAgent } from '../../client/worktrees';
import { counted, printableLine } from '../../protocol/text';
import { withAgent } from '../connect';
import { example, print, printError, printJson, type JsonOption } from '../output';
import { withProgress } from '../progress';

type Options = JsonOption & { commit?: string; squash?: boolean };

export function define(command: Command): void {
  command
    .description("bring a worktree's branch into the one it came from; a conflict changes nothing")
    .argument('<agent>')
    .option('--commit <message>', 'first commit what is uncommitted in the worktree')
    .option('--squash', 'make one commit on the base, with the message of --commit')
    .option('--json', 'print {branch, base, commits, uncommitted}')
    .addHelpText('after', example('agents merge api', 'agents merge api --commit "Add paging"'))
    .action((address: string, { json, ...options }: Options) =>
      withAgent(address, async (located) => {
        const merging = mergeAgent(located, options);
        const { warning, ...merged } = await withProgress(`merging ${address}`, merging);
        if (warning) printError(warning);
        const { branch, base, commits, uncommitted } = merged;
        if (json) return printJson(merged);
        const outcome = commits
          ? `merged ${counted(commits, 'commit')} of ${branch} into ${base}${options.squash ? ', as one' : ''}`
          : `${base} already has all of ${branch}`;
        print(printableLine(outcome));
        if (uncommitted)
          printError(
            `left out ${counted(uncommitted, 'uncommitted file')}`,
            'Add --commit MESSAGE to include them.',
          );
      }),
    );
}
