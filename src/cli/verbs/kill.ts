import type { Command } from 'commander';
import { withAgent } from '../connect';
import { example } from '../output';

export function define(command: Command): void {
  command
    .description("end an agent's processes, and keep its screen")
    .argument('<agent>')
    .addHelpText('after', example('agents kill api'))
    .action((address: string) =>
      withAgent(address, async ({ broker, agent }) => {
        await broker.call('kill', { agent });
      }),
    );
}
