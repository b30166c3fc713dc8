import type { Command } from 'commander';
import { withAgent } from '../connect';
import { example, printError } from '../output';

export function define(command: Command): void {
  command
    .description('forget an agent, ending it first if it runs')
    .argument('<agent>')
    .addHelpText('after', example('agents rm api'))
    .action((address: string) =>
      withAgent(address, async ({ broker, agent }) => {
        const { note } = await broker.call('remove', { agent });
        if (note) printError(note);
      }),
    );
}
