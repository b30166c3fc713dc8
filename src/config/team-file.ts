// A project's agents.toml: the agents of `agents up`, and how to prepare a worktree.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { formatAddress, LOCAL_HOST, NAME_PATTERN, NAME_RULE } from '../protocol/address';
import { MAX_AGENTS } from '../protocol/limits';
import { splitWords } from '../protocol/split-words';
import { checkedText, listOf, parseToml, readText, table } from './toml-file';

export const TEAM_FILE = 'agents.toml';

const QUOTED = /"(?:\\[^]|[^"\\])*"|'[^']*'|\\[^]/g;

/** No shell runs the command, so what only a shell understands would silently become an argument. */
function checkCommandLine(line: string): string | undefined {
  const bare = line.replace(QUOTED, '');
  if (/["']/.test(bare)) return 'a quote is not closed';
  const special = /[|&;<>`$]|^\s*\w+=|(?<=^|\s)~/.exec(bare)?.[0];
  return special && `"${special}" needs a shell; write ["sh", "-c", "..."]`;
}

const Command = z.preprocess((command, context): unknown => {
  if (typeof command !== 'string') return command;
  const message = checkCommandLine(command);
  if (message) context.addIssue({ code: 'custom', message });
  return splitWords(command);
}, z.array(z.string()).min(1));

const Name = checkedText((name) =>
  NAME_PATTERN.test(name) ? undefined : `cannot be "${name}"; ${NAME_RULE}`,
);

const Member = table({
  name: z.string().normalize().pipe(Name),
  command: Command,
  folder: z.string().optional(),
  host: z.string().min(1).default(LOCAL_HOST),
  worktree: z.boolean().optional(),
  prompt: z.string().trim().optional(),
  kind: z.string().optional(),
  env: z.record(z.string(), z.string()).optional(),
  mcp: z.boolean().optional(),
});
export type Member = z.infer<typeof Member>;

const Members = z
  .array(Member, 'start each agent with the line [[agent]], in double brackets')
  .max(MAX_AGENTS, `is over the limit of ${MAX_AGENTS} agents`)
  .superRefine((members, context) => {
    const addresses = members.map(formatAddress);
    const at = addresses.findIndex((address, index) => addresses.indexOf(address) < index);
    const message = `"${addresses[at]}" is listed twice`;
    if (at >= 0) context.addIssue({ code: 'custom', path: [at, 'name'], message });
  });

const CopyPattern = checkedText((pattern) =>
  /^[/~]|^$|(^|\/)\.\.(\/|$)/.test(pattern) ? 'must be a path inside the repository' : undefined,
);

const TeamFile = table({
  agent: Members.default([]),
  worktree: table({
    copy: listOf(CopyPattern).default([]),
    setup: z.string().trim().optional(),
  }).default({ copy: [] }),
});
export type TeamFile = z.infer<typeof TeamFile>;

/** Nothing if there is no such file. */
export function loadTeamFile(file: string): TeamFile | undefined {
  const text = readText(file);
  return text === undefined ? undefined : parseToml(file, text, TeamFile);
}

/**
 * The nearest team file of the git checkout around `folder`, or else where one would be in `folder`.
 * One further up could be anybody's, as in /tmp.
 */
export function findTeamFile(folder: string): string {
  const candidates = [];
  for (let at = folder; dirname(at) !== at; at = dirname(at)) {
    candidates.push(join(at, TEAM_FILE));
    if (existsSync(join(at, '.git'))) return candidates.find(existsSync) ?? join(at, TEAM_FILE);
  }
  return join(folder, TEAM_FILE);
}
