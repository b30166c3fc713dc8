import type { Command } from 'commander';
import { WORKTREE_TIMEOUT_MS } from '../../protocol/limits';
import type { ChangedFile } from '../../protocol/routes/worktrees';
import { counted, printable, printableLine } from '../../protocol/text';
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

export function define(command: Command): void {
  command
    .description('show what an agent has changed: commits, edits and new files')
    .argument('<agent>')
    .option('--stat', 'only list the files')
    .option('--json', 'print {base, files}')
    .addHelpText('after', example('agents diff api', 'agents diff web@box --stat'))
    .action((address: string, { json, stat }: JsonOption & { stat?: boolean }) =>
      withAgent(address, async ({ broker, agent }) => {
        const reading = broker.call('diff', { agent }, { timeoutMs: WORKTREE_TIMEOUT_MS });
        const { base, files } = await withProgress(`comparing the files of ${address}`, reading);
        if (json) return printJson({ base, files });
        if (files.length === 0) return printError(`${address} has changed nothing since ${base}`);
        print(
          paint('bold', `${counted(files.length, 'file')} changed since ${printableLine(base)}`),
        );
        print(files.map(listRow).join('\n'));
        if (!stat) print(`\n${files.flatMap(patchLines).join('\n')}`);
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
