import type { Command } from 'commander';
import { changeMessage } from '../../client/messages';
import { withFleet } from '../connect';
import { example, print, printJson, type JsonOption } from '../output';

export function define(command: Command): void {
  command
    .description('put an unconfirmed message back in its queue')
    .argument('<id>', 'as "agents inbox" lists it')
    .option('--json', 'print {id, state, reason}')
    .addHelpText('after', example('agents resend 3f9c01d2a7be'))
    .action(async (id: string, { json }: JsonOption) => {
      const status = await withFleet((fleet) => changeMessage(fleet, 'resend', id));
      if (json) printJson(status);
      else print(`queued ${id}`);
    });
}
