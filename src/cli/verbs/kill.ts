import type { Command } from 'commander';
import { parseAddress } from '../../protocol/address';
import { withAgent } from '../connect';
import { example, printJson, type JsonOption } from '../output';

export function define(command: Command): void {
  command
    .description("end an agent's processes, and keep its screen")
    .argument('<agent>')
    .option('--json', 'print the agent')
    .addHelpText('after', example('agents kill api'))
    .action((address: string, { json }: JsonOption) =>
      withAgent(address, async ({ broker, agent }) => {
        const info = await broker.call('kill', { agent });
        if (json) printJson({ ...info, host: parseAddress(address).host });
      }),
    );
}
