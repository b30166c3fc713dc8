import type { Command } from 'commander';
import { AgentsError } from '../../protocol/errors';
import { withAgent } from '../connect';
import { example, printJson, type JsonOption } from '../output';

export function define(command: Command): void {
  command
    .description('type into an agent at once, as a person would')
    .argument('<agent>')
    .argument(
      '[key...]',
      "tmux's key names, such as Enter, C-c and Up; any other word is typed as text",
    )
    .option('--literal <text>', 'type this text, before any keys')
    .option('--json', 'print {}')
    .addHelpText('after', example('agents keys api C-c', "agents keys sh --literal 'ls -l' Enter"))
    .action(
      (address: string, keys: string[], { literal, json }: JsonOption & { literal?: string }) => {
        if (keys.length === 0 && literal === undefined) {
          throw new AgentsError('usage', 'nothing to type', 'Name a key, or give --literal TEXT.');
        }
        return withAgent(address, async ({ broker, agent }) => {
          await broker.call('keys', { agent, keys, literal });
          if (json) printJson({});
        });
      },
    );
}
