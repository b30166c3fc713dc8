import type { Command } from 'commander';
import { withAgent } from '../connect';
import { example, printJson, type JsonOption } from '../output';

export function define(command: Command): void {
  command
    .description('let the messages go that a failed turn has paused')
    .argument('<agent>')
    .option('--json', 'print {}')
    .addHelpText('after', example('agents continue api'))
    .action((address: string, { json }: JsonOption) =>
      withAgent(address, async ({ broker, agent }) => {
        await broker.call('continue', { agent });
        if (json) printJson({});
      }),
    );
}
