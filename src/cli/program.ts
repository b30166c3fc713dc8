import { Command } from 'commander';
import { VERSION } from '../protocol/version';
import { VERBS } from './verbs';

/** The parser for a command line that begins with `verb`. It throws, and prints no error. */
export async function programFor(verb?: string): Promise<Command> {
  const program = new Command('agents')
    .description('A terminal multiplexer for coding agents. With no command, it opens the TUI.')
    .version(VERSION)
    .addHelpText('after', '\nNew here? Try "agents demo", which needs no account.')
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  program.commandsGroup('Set-up:').helpCommand(true);
  // Only the help and a misspelt verb need the whole table.
  const named = VERBS.filter(({ name }) => name === verb);
  for (const { name, group, load } of named.length ? named : VERBS) {
    (await load()).define(program.command(name).helpGroup(`${group}:`));
  }
  return program;
}
