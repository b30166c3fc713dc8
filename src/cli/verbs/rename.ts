import type { Command } from 'commander';
import { checkName, parseAddress } from '../../protocol/address';
import { withAgent } from '../connect';
import { example, printJson, type JsonOption } from '../output';

export function define(command: Command): void {
  command
    .description('rename an agent; its panes and messages follow it')
    .argument('<agent>')
    .argument('<name>')
    .option('--json', 'print the agent')
    .addHelpText('after', example('agents rename api billing'))
    .action((address: string, newName: string, { json }: JsonOption) => {
      const name = checkName(newName);
      return withAgent(address, async ({ broker, agent }) => {
        const info = await broker.call('rename', { agent, name });
        if (json) printJson({ ...info, host: parseAddress(address).host });
      });
    });
}
