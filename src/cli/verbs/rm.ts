import type { Command } from 'commander';
import { removeAgent } from '../../client/worktrees';
import { printableLine } from '../../protocol/text';
import { withAgent } from '../connect';
import { example, print, printError, printJson, type JsonOption } from '../output';
import { withProgress } from '../progress';

export function define(command: Command): void {
  command
    .description('forget an agent, ending it first; a worktree that holds work is kept')
    .argument('<agent>')
    .option('--force', 'discard its worktree too, after saving its work in a commit')
    .option('--json', 'print {note}, which says what was kept')
    .addHelpText('after', example('agents rm api'))
    .action((address: string, { json, force }: JsonOption & { force?: boolean }) =>
      withAgent(address, async (located) => {
        const removing = removeAgent(located, { force });
        const { note, hint, saved } = await withProgress(`removing ${address}`, removing);
        if (json) printJson({ note, saved });
        else if (note && saved) print([note, hint ?? ''].map(printableLine).join('\n'));
        else if (note) printError(note, hint);
      }),
    );
}
