import { Command } from 'commander';
import { VERSION } from '../protocol/version';
import { verbs } from './verbs';

/** The parser for a command line that begins with `verb`. It throws, and prints no error. */
export async function programFor(verb?: string): Promise<Command> {
  const program = new Command('agents')
    .description('A terminal multiplexer for coding agents. With no command, it opens the TUI.')
    .version(VERSION)
    .addHelpText('after', '\nNew here? Try "agents demo", which needs no account.')
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  // Only the help and a misspelt verb need the whole table.
  const named = Object.entries(verbs).filter(([name]) => name === verb);
  for (const [name, load] of named.length ? named : Object.entries(verbs)) {
    (await load()).define(program.command(name));
  }
  return program;
}
