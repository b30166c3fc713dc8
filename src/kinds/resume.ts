import { ConversationId } from '../protocol/routes/turns';
import { isAmong, type Names, type Pattern } from './pattern';

/** How one program gets back into a conversation, and what its command line means. */
export interface ResumeStyle {
  /** The arguments for the conversation `{id}`, and for the folder's latest if it offers that. */
  byId: string[];
  latest?: string[];
  /** What it prints, before it exits, when there is no such conversation. */
  nothingToContinue?: Pattern;
  /** A row of the transcript, if it takes prompts before that is loaded and would answer without it. */
  transcriptRow?: Pattern;
  /** The variables, besides HOME, that say where its conversations are stored. Never a key. */
  storeVariables?: string[];

  /** Options that take no value, and those that take all the words that follow. Others take one. */
  switches?: Names;
  lists?: Names;
  /** Options whose value is the id of the conversation that the process has. */
  naming?: Names;
  /** A subcommand whose first word is that id. */
  namingCommand?: string;
  /** Options with which that is not so, as when it has a copy of the conversation named. */
  inexact?: Names;
  /** Other options that a resume leaves out: they pick a conversation or carry the first prompt. */
  dropped?: Names;
  /** Options with which it makes a worktree of its own. Given again, they would make another. */
  ownWorktree?: Names;
  /** Options and subcommands with which it is no interactive agent. */
  batch?: Names;
  /** Whether a bare word is a setting, such as a folder. Otherwise it is the first prompt. */
  keepsWords?: boolean;
}

/** What a resume needs from the arguments that an agent was started with. */
export interface LaunchArguments {
  flags: string[];
  conversation?: string;
  ownWorktree: boolean;
}

/** It must not read as an option, a path or a shell's syntax. */
export function isConversationId(text: string): boolean {
  return ConversationId.safeParse(text).success;
}

/** The arguments for a conversation, or without an id for the folder's latest. */
export function resumeArguments(style: ResumeStyle, id?: string): string[] | undefined {
  return id ? style.byId.map((word) => word.replaceAll('{id}', id)) : style.latest;
}

/** Nothing if the command is not an interactive agent, and so has no conversation to go back to. */
export function readLaunch(style: ResumeStyle, args: string[]): LaunchArguments | undefined {
  const { options, words } = split(style, args);
  const names = [
    ...options.map(({ name }) => name),
    ...words.slice(0, 1).filter((word) => !word.startsWith('-')),
  ];
  if (names.some((name) => isAmong(style.batch, name))) return undefined;

  const named =
    style.namingCommand !== undefined && words[0] === style.namingCommand
      ? words[1]
      : options.findLast(({ name }) => isAmong(style.naming, name))?.value;
  const inexact = names.some((name) => isAmong(style.inexact, name));
  // Gemini CLI also takes `latest`, and a place in its list, neither of which stays true.
  const exact = named && !inexact && isConversationId(named) && !/^(latest|\d+)$/.test(named);
  const kept = options.filter(
    ({ name }) =>
      ![style.naming, style.inexact, style.dropped, style.ownWorktree].some((names) =>
        isAmong(names, name),
      ),
  );
  return {
    flags: [...(style.keepsWords ? words : []), ...kept.flatMap(({ args }) => args)],
    conversation: exact ? named : undefined,
    ownWorktree: options.some(({ name }) => isAmong(style.ownWorktree, name)),
  };
}

interface Option {
  name: string;
  value?: string;
  args: string[];
}

function split(style: ResumeStyle, args: string[]): { options: Option[]; words: string[] } {
  const options: Option[] = [];
  const words: string[] = [];
  let open: Option | undefined;
  for (const [index, arg] of args.entries()) {
    if (arg === '--') return { options, words: [...words, ...args.slice(index + 1)] };
    const [, name, attached] = /^(--[\w-]+|-\w)=?(.+)?$/s.exec(arg) ?? [];
    if (name) {
      const option = { name, value: attached, args: [arg] };
      options.push(option);
      open = attached === undefined && !isAmong(style.switches, name) ? option : undefined;
    } else if (open) {
      open.value ??= arg;
      open.args.push(arg);
      if (!isAmong(style.lists, open.name)) open = undefined;
    } else {
      words.push(arg);
    }
  }
  return { options, words };
}
