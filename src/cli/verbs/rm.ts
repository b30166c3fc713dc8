import type { Command } from 'commander';
import { WORKTREE_TIMEOUT_MS } from '../../protocol/limits';
import { withAgent } from '../connect';
import { example, printError, printJson, type JsonOption } from '../output';
import { withProgress } from '../progress';

export function define(command: Command): void {
  command
    .description('forget an agent, ending it first; a worktree that holds work is kept')
    .argument('<agent>')
    .option('--json', 'print {note}, which says what was kept')
    .addHelpText('after', example('agents rm api'))
    .action((address: string, { json }: JsonOption) =>
      withAgent(address, async ({ broker, agent }) => {
        const removing = broker.call('remove', { agent }, { timeoutMs: WORKTREE_TIMEOUT_MS });
        const { note } = await withProgress(`removing ${address}`, removing);
        if (json) printJson({ note });
        else if (note) printError(note);
      }),
    );
}
