import type { Command } from 'commander';
import { WORKTREE_TIMEOUT_MS } from '../../protocol/limits';
import { counted, printableLine } from '../../protocol/text';
import { withAgent } from '../connect';
import { example, print, printError, printJson, type JsonOption } from '../output';
import { withProgress } from '../progress';

export function define(command: Command): void {
  command
    .description("bring a worktree's branch into its base; a conflict changes nothing")
    .argument('<agent>')
    .option('--commit <message>', 'first commit what is uncommitted in the worktree')
    .option('--json', 'print {branch, base, commits, uncommitted}')
    .addHelpText('after', example('agents merge api', 'agents merge api --commit "Add paging"'))
    .action((address: string, { json, commit }: JsonOption & { commit?: string }) =>
      withAgent(address, async ({ broker, agent }) => {
        const merging = broker.call('merge', { agent, commit }, { timeoutMs: WORKTREE_TIMEOUT_MS });
        const merged = await withProgress(`merging ${address}`, merging);
        const { branch, base, commits, uncommitted } = merged;
        if (json) return printJson(merged);
        const outcome = commits
          ? `merged ${counted(commits, 'commit')} of ${branch} into ${base}`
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
