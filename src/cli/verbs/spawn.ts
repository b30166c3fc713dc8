import type { Command } from 'commander';
import { LOCAL_HOST } from '../../protocol/address';
import { parseSize, parseVariable } from '../arguments';
import { withFleet } from '../connect';
import { example, print, printJson, type JsonOption } from '../output';
import { readMessage } from '../read-message';
import {
  APPROVE_SETUP_FLAG,
  startAgent,
  startedLine,
  startUnnamed,
  type StartOptions,
} from '../start-agent';

type Options = JsonOption & Omit<StartOptions, 'command'>;

export function define(command: Command): void {
  command
    .description('start an agent')
    .usage('[NAME] [options] -- COMMAND...')
    .argument('[name]', "NAME, NAME@HOST or @HOST (default: the program's name)")
    .argument('[command...]', 'the program and its arguments')
    .option('--cwd <dir>', 'its folder (default: this one, or the home folder on a host)')
    .option('--kind <kind>', 'how to read its screen (default: by the program)')
    .option('--size <colsxrows>', 'its size until a pane shows it (default: 80x24)', parseSize)
    .option(
      '--env <k=v>',
      'set a variable, and keep it for a resume; can be repeated',
      parseVariable,
    )
    .option('--worktree', 'give it a git worktree and a branch of its own')
    .option('--branch <name>', "the worktree's branch, new or existing (default: agents/NAME)")
    .option('--base <ref>', 'what the worktree starts from and merges into (default: your branch)')
    .option(...APPROVE_SETUP_FLAG)
    .option('--prompt <text>', 'its first message, sent once it is ready; - reads it from stdin')
    .option('--mcp', 'give this launch the MCP server, so that it can direct other agents')
    .option('--json', 'print the agent as JSON')
    .addHelpText(
      'after',
      example('agents spawn -- claude', 'agents spawn api --cwd ~/src/api -- claude --model opus'),
    )
    .action((_name, _command, { json, ...options }: Options) => {
      const words = command.args;
      // The parser drops the "--", which alone tells a name from a program.
      const [name = '', ...argv] =
        process.argv.at(-words.length - 1) === '--' ? [`@${LOCAL_HOST}`, ...words] : words;
      if (argv.length === 0) command.error('missing required argument \'command\', after "--"');
      return withFleet(async (fleet) => {
        const prompt = options.prompt === undefined ? undefined : await readMessage(options.prompt);
        const start = /^@[^@]+$/.test(name) ? startUnnamed : startAgent;
        const agent = await start(fleet, name, { ...options, prompt, command: argv });
        if (json) printJson(agent);
        else print(startedLine(agent));
      });
    });
}
