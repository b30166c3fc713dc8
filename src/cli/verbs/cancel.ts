import type { Command } from 'commander';
import { changeMessage } from '../../client/messages';
import { withFleet } from '../connect';
import { example, print, printJson, type JsonOption } from '../output';

export function define(command: Command): void {
  command
    .description('withdraw a held message, or dismiss an unconfirmed one')
    .argument('<id>', 'as "agents inbox" lists it')
    .option('--json', 'print {id, state, reason}')
    .addHelpText('after', example('agents cancel 3f9c01d2a7be'))
    .action(async (id: string, { json }: JsonOption) => {
      const status = await withFleet((fleet) => changeMessage(fleet, 'cancel', id));
      if (json) printJson(status);
      else print(`cancelled ${id}`);
    });
}
