import type { Command } from 'commander';
import { execHere, execOnBox } from '../../client/exec';
import { AgentsError } from '../../protocol/errors';
import { withAgent } from '../connect';
import { example, printError } from '../output';

export function define(command: Command): void {
  command
    .description("run a command in an agent's folder, on its host, and exit as that does")
    .usage('AGENT -- COMMAND...')
    .argument('<agent>')
    .argument('<command...>', 'the program and its arguments')
    .addHelpText(
      'after',
      example('agents exec api -- npm test', 'agents exec web@box -- git status'),
    )
    .action((address: string, argv: string[]) =>
      withAgent(address, async ({ broker, agent }, fleet) => {
        const { id, cwd, host, port } = await broker.call('get', { agent });
        if ((await fleet.knownHosts()).some(({ name, type }) => name === host && type === 'relay'))
          throw new AgentsError(
            'unsupported',
            `${address} is a Relay worker, whose folder cannot be reached`,
          );
        const { code, error } = await (broker === fleet.local
          ? execHere(argv, { cwd, port })
          : execOnBox(argv, broker, id));
        if (error) printError(error);
        process.exitCode = code;
      }),
    );
}
