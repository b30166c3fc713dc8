import type { Command } from 'commander';
import { readScreen, type ReadOptions } from '../../client/read-screen';
import { parseCount } from '../arguments';
import { withAgent } from '../connect';
import { example, print, printJson, type JsonOption } from '../output';

export function define(command: Command): void {
  command
    .description("print an agent's screen")
    .argument('<agent>')
    .option('--lines <n>', 'the last N rows, with scrollback', parseCount)
    .option('--ansi', 'keep colours and attributes')
    .option('--json', 'print {text}')
    .addHelpText('after', example('agents read api --lines 200'))
    .action((address: string, { json, ...options }: JsonOption & ReadOptions) =>
      withAgent(address, async (located) => {
        const text = await readScreen(located, options);
        if (json) printJson({ text });
        else print(text);
      }),
    );
}
