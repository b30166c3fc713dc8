import type { Command } from 'commander';
import { checkName } from '../../protocol/address';
import { withAgent } from '../connect';
import { example } from '../output';

export function define(command: Command): void {
  command
    .description('rename an agent; its panes, hooks and messages follow it')
    .argument('<agent>')
    .argument('<name>')
    .addHelpText('after', example('agents rename api billing'))
    .action((address: string, newName: string) => {
      const name = checkName(newName);
      return withAgent(address, async ({ broker, agent }) => {
        await broker.call('rename', { agent, name });
      });
    });
}
