import type { Command } from 'commander';
import { removeAgent } from '../../client/worktrees';
import { printableLine } from '../../protocol/text';
import { withFleet } from '../connect';
import { example, print, printError, printJson, type JsonOption } from '../output';
import { withProgress } from '../progress';
import { forOneOrSeveral } from '../several';

export function define(command: Command): void {
  command
    .description('forget an agent, ending it first; a worktree that holds work is kept')
    .argument('<agents...>')
    .option('--force', 'discard its worktree too, after saving its work in a commit')
    .option('--json', 'print {note}, which says what was kept, or an array for several')
    .addHelpText('after', example('agents rm api', 'agents rm api web@box'))
    .action((addresses: string[], { json, force }: JsonOption & { force?: boolean }) =>
      withFleet(async (fleet) => {
        const removed = await forOneOrSeveral(fleet, addresses, async (located, several) => {
          const removing = removeAgent(located, { force });
          const { note, hint, saved } = await withProgress(`removing ${located.address}`, removing);
          if (!json && note && saved) print([note, hint ?? ''].map(printableLine).join('\n'));
          else if (!json && note) printError(note, hint);
          return { ...(several && { agent: located.address }), note, saved };
        });
        if (json) printJson(removed);
      }),
    );
}
