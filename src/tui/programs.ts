// What a new agent can be started from, on this machine.
import { readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { Config } from '../config/config';
import { findProgram } from '../config/find-program';
import { BUILT_IN_KINDS } from '../kinds';
import type { AgentInfo } from '../protocol/agent';

const EVERYDAY_PROGRAMS = ['bash', 'zsh', 'fish', 'vim', 'nvim'];

/** The coding agents that are installed, then the person's shell, then a few other programs. */
export function programsOnPath({ kinds }: Config): string[] {
  const agents = BUILT_IN_KINDS.filter((kind) => kind.isAgent).map((kind) => kind.name);
  const own = Object.values(kinds).map((kind) => kind.command);
  const shell = basename(process.env.SHELL || 'sh');
  return [...new Set([...agents, ...own, shell, ...EVERYDAY_PROGRAMS])].filter((program) =>
    findProgram(program, process.env.PATH),
  );
}

/** The program's own name, numbered if that is taken. */
export function freeName(program: string, agents: AgentInfo[]): string {
  const stem =
    basename(program)
      .replace(/[^\p{L}\p{N}._-]|^[.-]+/gu, '')
      .slice(0, 60) || 'agent';
  const taken = new Set(agents.map(({ name }) => name));
  let name = stem;
  for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`;
  return name;
}

/** Splits at spaces, except within quotes. Nothing is expanded, since no shell runs it. */
export function splitCommand(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\\.|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, '$1$2$3'));
}

export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir());
}

export function shortenHome(path: string): string {
  return `${path}/`.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path;
}

/** The folders that begin as `typed` does, each ending in a slash. */
export function foldersStarting(typed: string): string[] {
  const parent = typed.slice(0, typed.lastIndexOf('/') + 1);
  const start = typed.slice(parent.length);
  const folder = expandHome(parent) || '.';
  try {
    return readdirSync(folder)
      .filter((name) => name.startsWith(start) && (start !== '' || !name.startsWith('.')))
      .filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isDirectory())
      .map((name) => `${parent}${name}/`);
  } catch {
    return [];
  }
}
