import type { Command } from 'commander';
import { WORKTREE_TIMEOUT_MS } from '../../protocol/limits';
import { withAgent } from '../connect';
import { example, printError } from '../output';
import { withProgress } from '../progress';

export function define(command: Command): void {
  command
    .description('forget an agent, ending it first; a worktree that holds work is kept')
    .argument('<agent>')
    .addHelpText('after', example('agents rm api'))
    .action((address: string) =>
      withAgent(address, async ({ broker, agent }) => {
        const removing = broker.call('remove', { agent }, { timeoutMs: WORKTREE_TIMEOUT_MS });
        const { note } = await withProgress(`removing ${address}`, removing);
        if (note) printError(note);
      }),
    );
}
