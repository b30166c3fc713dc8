// Completes from the parser's own definitions, so that a new verb or flag needs nothing here.
import type { Argument, Command, Option } from 'commander';
import { splitWords } from '../../protocol/split-words';
import { agentNames, hostNames, kindNames, messageIds, type Candidate } from './names';

export type ProgramFor = (verb?: string) => Promise<Command>;

/** What the shell completes better than we can. */
type ForShell = ':files' | ':folders' | ':programs';

/** By the name that an argument or a flag's value has in the help, or by the path to it. */
const VALUES: Record<string, ForShell | ((typed: string) => Promise<Candidate[]>)> = {
  agent: agentNames,
  agents: agentNames,
  kind: kindNames,
  file: ':files',
  dir: ':folders',
  'state-dir-or-url': ':folders',
  command: ':programs',
  'cancel id': messageIds,
  'resend id': messageIds,
  'host rm name': hostNames,
  'host install name': hostNames,
  'spawn name': async (typed) => {
    const name = /^.+@/.exec(typed)?.[0];
    return name ? (await hostNames()).map(([host, about]) => [name + host, about]) : [];
  },
};

/** What can stand at the end of a command line. */
export async function candidatesFor(
  line: string,
  programFor: ProgramFor,
): Promise<Candidate[] | ForShell> {
  // The added character makes a word of nothing, after a space.
  const words = splitWords(`${line}x`).slice(1);
  const typed = words.pop()?.slice(0, -1) ?? '';
  const found = await offers(await programFor(words[0]), words, typed);
  return typeof found === 'string' ? found : found.filter(([word]) => word.startsWith(typed));
}

async function offers(
  command: Command,
  words: string[],
  typed: string,
): Promise<Candidate[] | ForShell> {
  const inner = command.commands.find((each) => each.name() === words[0]);
  if (inner) return offers(inner, words.slice(1), typed);
  const help = command.createHelp();
  const { operands, awaited, flagsEnded } = readWords(command, words);
  if (awaited) return valuesOf(command, awaited, typed);
  if (typed.startsWith('-') && !flagsEnded)
    return help.visibleOptions(command).map((flag) => [flag.long ?? '', flag.description]);
  const verbs = words.length === 0 || words.join() === 'help' ? help.visibleCommands(command) : [];
  if (verbs.length > 0) return verbs.map((verb) => [verb.name(), verb.description()]);

  const last = command.registeredArguments.at(-1);
  if (last?.name() === 'command' && words.at(-1) === '--') return ':programs';
  const argument = command.registeredArguments[operands];
  if (argument) return valuesOf(command, argument, typed);
  if (!last?.variadic) return [];
  return last.name() === 'command' ? ':files' : valuesOf(command, last, typed);
}

/** Counts the words that are not flags, and finds a flag that still lacks its value. */
function readWords(command: Command, words: string[]) {
  let operands = 0;
  let awaited: Option | undefined;
  let flagsEnded = false;
  for (const word of words) {
    if (awaited) awaited = undefined;
    else if (flagsEnded || !/^-./.test(word)) operands++;
    else if (word === '--') flagsEnded = true;
    else awaited = command.options.find(({ long, required }) => required && long === word);
  }
  return { operands, awaited, flagsEnded };
}

async function valuesOf(
  command: Command,
  slot: Argument | Option,
  typed: string,
): Promise<Candidate[] | ForShell> {
  if (slot.argChoices) return slot.argChoices.map((choice) => [choice, '']);
  const name = 'flags' in slot ? (/<(.*)>/.exec(slot.flags)?.[1] ?? '') : slot.name();
  const path = [name];
  for (let at = command; at.parent; at = at.parent) path.unshift(at.name());
  const values = VALUES[path.join(' ')] ?? VALUES[name] ?? [];
  // With no broker there are no names, and a Tab must not start one.
  return typeof values === 'function' ? values(typed).catch(() => []) : values;
}
