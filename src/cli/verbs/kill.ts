import type { Command } from 'commander';
import { parseAddress } from '../../protocol/address';
import { withFleet } from '../connect';
import { example, printJson, type JsonOption } from '../output';
import { forOneOrSeveral } from '../several';

export function define(command: Command): void {
  command
    .description("end an agent's processes, and keep its screen")
    .argument('<agents...>')
    .option('--json', 'print the agent, or an array of several')
    .addHelpText('after', example('agents kill api', 'agents kill api web@box'))
    .action((addresses: string[], { json }: JsonOption) =>
      withFleet(async (fleet) => {
        const killed = await forOneOrSeveral(
          fleet,
          addresses,
          async ({ broker, agent, address }) => ({
            ...(await broker.call('kill', { agent })),
            host: parseAddress(address).host,
          }),
        );
        if (json) printJson(killed);
      }),
    );
}
