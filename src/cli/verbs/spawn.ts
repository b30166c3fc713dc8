import type { Command } from 'commander';
import { spawnAgent, type SpawnOptions } from '../../client/spawn-agent';
import { formatAddress } from '../../protocol/address';
import { parseSize, parseVariable } from '../arguments';
import { withFleet } from '../connect';
import { example, print, printJson, type JsonOption } from '../output';

type Options = JsonOption & Omit<SpawnOptions, 'command'>;

export function define(command: Command): void {
  command
    .description('start an agent')
    .usage('NAME [options] -- COMMAND...')
    .argument('<name>', 'NAME, or NAME@HOST')
    .argument('<command...>', 'the program and its arguments')
    .option('--cwd <dir>', 'its folder (default: this one, or the home folder on a host)')
    .option('--kind <kind>', 'how to read its screen (default: by the program)')
    .option('--size <colsxrows>', 'its size until a pane shows it (default: 80x24)', parseSize)
    .option(
      '--env <k=v>',
      'set a variable, and keep it for a resume; can be repeated',
      parseVariable,
    )
    .option('--mcp', 'give this launch the MCP server, so that it can direct other agents')
    .option('--json', 'print the agent as JSON')
    .addHelpText('after', example('agents spawn api --cwd ~/src/api -- claude --model opus'))
    .action((name: string, argv: string[], { json, ...options }: Options) =>
      withFleet(async (fleet) => {
        const agent = await spawnAgent(fleet, name, { ...options, command: argv });
        if (json) printJson(agent);
        else print(`started ${formatAddress(agent)}`);
      }),
    );
}
