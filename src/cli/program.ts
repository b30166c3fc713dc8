import { Command } from 'commander';
import { VERSION } from '../protocol/version';
import { VERBS } from './verbs';

/** Every word of ours that any help text uses. */
const WORDS = `Words:
  agent     a program that runs under a name: a coding agent, a shell, a server
  kind      which program an agent is, such as claude or shell
  pane      the part of your terminal that shows one agent
  project   a git repository with its worktrees, or else a folder
  worktree  one more checkout of a repository, on a branch of its own
  turn      one prompt, and the work up to its answer
  draft     text that is typed on an agent's input line, and not yet entered
  message   a prompt that is stored, and typed in once that disturbs nothing.
            Until then it is held; if its arrival was not seen, unconfirmed
  host      another machine, or another program, that has agents: NAME@HOST
  box       a host that runs agents itself, and is reached by ssh or a command
  broker    the background process that keeps one machine's agents running
  MCP       the Model Context Protocol, by which coding agents are given tools`;

/** The parser for a command line that begins with `verb`. It throws, and prints no error. */
export async function programFor(verb?: string): Promise<Command> {
  const program = new Command('agents')
    .description(
      'A terminal multiplexer for coding agents. With no command, it shows them side by side.',
    )
    .version(VERSION)
    .addHelpText('after', `\n${WORDS}\n\nNew here? Try "agents demo", which needs no account.`)
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  // Only the help and a misspelt verb need the whole table.
  const named = VERBS.filter(({ name }) => name === verb);
  for (const { name, group, load } of named.length ? named : VERBS) {
    (await load()).define(program.command(name).helpGroup(`${group}:`), programFor);
  }
  return program.commandsGroup('Set-up:').helpCommand(true);
}
