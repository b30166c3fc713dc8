import type { Command } from 'commander';
import { undoTurns } from '../../client/worktrees';
import { counted, printableLine } from '../../protocol/text';
import { parseTurn } from '../arguments';
import { withAgent } from '../connect';
import { example, print, printError, printJson, type JsonOption } from '../output';
import { withProgress } from '../progress';

export function define(command: Command): void {
  command
    .description("put back the files that an agent's last turn changed")
    .argument('<agent>')
    .option('--turn <n>', 'this turn and all later ones; "agents log" has the numbers', parseTurn)
    .option('--json', 'print {files, turn, saved, restore, note}')
    .addHelpText('after', example('agents undo api', 'agents undo api --turn 3'))
    .action((address: string, options: JsonOption & { turn?: number | 'last' }) =>
      withAgent(address, async (located) => {
        const undoing = undoTurns(located, options.turn === 'last' ? undefined : options.turn);
        const undone = await withProgress(`undoing the work of ${address}`, undoing);
        const { files, turn, saved, restore, note } = undone;
        if (note) printError(note);
        if (options.json) return printJson(undone);
        if (!saved || !restore) return print(`nothing to put back since the start of turn ${turn}`);
        const there = located.broker.transport.remote ? ', on that host' : '';
        const lines = [
          `put back ${counted(files.length, 'file')}, as before turn ${turn}:`,
          ...files.map((file) => `  ${file}`),
          `The files as they were are in the commit ${saved}. To get them back${there}:`,
          `  ${restore}`,
        ];
        print(lines.map(printableLine).join('\n'));
      }),
    );
}
