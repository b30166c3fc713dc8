import type { Command } from 'commander';
import { readDiff } from '../../client/worktrees';
import { AgentsError } from '../../protocol/errors';
import type { ChangedFile } from '../../protocol/routes/worktrees';
import { counted, printable, printableLine } from '../../protocol/text';
import { parseTurn } from '../arguments';
import { paint, type Style } from '../colour';
import { withAgent } from '../connect';
import { example, print, printError, printJson, type JsonOption } from '../output';
import { withProgress } from '../progress';

const STATUS_STYLE: Record<ChangedFile['status'], Style> = {
  added: 'green',
  modified: 'yellow',
  deleted: 'red',
  renamed: 'cyan',
};
const LINE_STYLE: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan' };

type Options = JsonOption & { stat?: boolean; turn?: number | 'last' };

export function define(command: Command): void {
  command
    .description('show what an agent has changed: commits, edits and new files')
    .argument('<agent>')
    .argument('[other]', "go from the first agent's files to this one's")
    .option(
      '--turn <n|last>',
      'only what one turn changed; "agents log" has the numbers',
      parseTurn,
    )
    .option('--stat', 'only list the files')
    .option('--json', 'print {base, files}')
    .addHelpText('after', example('agents diff api --turn last', 'agents diff try1 try2 --stat'))
    .action((address: string, other: string | undefined, { json, stat, turn }: Options) =>
      withAgent(address, async (located, fleet) => {
        const to = other === undefined ? undefined : await fleet.locate(other);
        if (to && to.broker !== located.broker)
          throw new AgentsError('unsupported', `${address} and ${other} are on different hosts`);
        const options = { turn, to: to?.agent, exact: !json && !stat && !process.stdout.isTTY };
        const reading = readDiff(located, options);
        const { base, files, note, exact } = await withProgress(
          `comparing the files of ${address}`,
          reading,
        );
        if (note) printError(note);
        if (json) return printJson({ base, files, note });
        if (files.length === 0)
          return printError(`${other ?? address} has changed nothing since ${base}`);
        print(
          paint('bold', `${counted(files.length, 'file')} changed since ${printableLine(base)}`),
        );
        print(files.map(listRow).join('\n'));
        if (exact !== undefined)
          process.stdout.write(Buffer.concat([Buffer.from('\n'), Buffer.from(exact, 'base64')]));
        else if (!stat) print(`\n${files.flatMap(patchLines).join('\n')}`);
      }),
    );
}

function listRow({ status, path, from, added, removed, summary }: ChangedFile): string {
  const name = printableLine(from === null ? path : `${from} -> ${path}`);
  const size = [
    added > 0 && paint('green', `+${added}`),
    removed > 0 && paint('red', `-${removed}`),
    summary && paint('dim', `(${printableLine(summary)})`),
  ];
  return `  ${paint(STATUS_STYLE[status], status.padEnd(8))}  ${name}  ${size.filter(Boolean).join(' ')}`.trimEnd();
}

/** Only a terminal acts on control characters. A pipe gets them, so that the patch applies. */
function patchLines({ patch, summary }: ChangedFile): string[] {
  if (summary) return [];
  const lines = (process.stdout.isTTY ? printable(patch) : patch).split('\n').slice(0, -1);
  const body = lines.findIndex((line) => line.startsWith('@@'));
  return lines.map((line, at) =>
    paint(body < 0 || at < body ? 'bold' : LINE_STYLE[line.charAt(0)], line),
  );
}
