import * as z from 'zod';
import { NAME_PATTERN, NAME_RULE } from './address';
import { MAX_COLS, MAX_ROWS } from './limits';

export const Name = z.string().regex(NAME_PATTERN, NAME_RULE);

const TOO_BIG = `a screen has at most ${MAX_COLS}x${MAX_ROWS} cells`;
export const Size = z.object({
  cols: z.int().min(2).max(MAX_COLS, TOO_BIG),
  rows: z.int().min(1).max(MAX_ROWS, TOO_BIG),
});
export type Size = z.infer<typeof Size>;

export const Status = z.enum([
  'starting',
  'working',
  'blocked',
  'done',
  'idle',
  'exited',
  'gone',
  'unreachable',
]);
export type Status = z.infer<typeof Status>;

export const Composer = z.enum(['empty', 'draft', 'dialog', 'none']);
export type Composer = z.infer<typeof Composer>;

export const Activity = z.enum(['starting', 'idle', 'working', 'blocked']);
export type Activity = z.infer<typeof Activity>;

/**
 * One agent of the broker that is asked. An `id` lasts through renames and resumes, and an
 * `instance` is one process. `host` names a Relay host, whose workers the local broker serves.
 */
export const AgentRef = z.union([
  z.object({ instance: z.string() }),
  z.object({ id: z.string() }),
  z.object({ name: z.string(), host: z.string().optional() }),
]);
export type AgentRef = z.infer<typeof AgentRef>;

/** What a blocked agent asks. Its `id` lasts only while that very question is open. */
export const Question = z.object({
  id: z.string(),
  text: z.string(),
  /** The labels, in order. None if the choices cannot be seen. */
  choices: z.array(z.string()),
});
export type Question = z.infer<typeof Question>;

/** As the agent itself reports it. What it does not report is null. */
export const Usage = z.object({
  inputTokens: z.number().nullable(),
  outputTokens: z.number().nullable(),
  contextPercent: z.number().nullable(),
  costUsd: z.number().nullable(),
});
export type Usage = z.infer<typeof Usage>;

export const NO_USAGE: Usage = {
  inputTokens: null,
  outputTokens: null,
  contextPercent: null,
  costUsd: null,
};

export const Changes = z.object({ files: z.int(), added: z.int(), removed: z.int() });
export type Changes = z.infer<typeof Changes>;

/** How `agents up` knows its own agent: its project, its name in the team file, and the name that it got. */
export const TeamPlace = z.object({ project: z.string(), member: z.string(), name: z.string() });
export type TeamPlace = z.infer<typeof TeamPlace>;

export const AgentInfo = z.object({
  name: z.string(),
  host: z.string(),
  kind: z.string(),
  cwd: z.string(),
  pid: z.int().nullable(),
  instance: z.string(),
  status: Status,
  composer: Composer,
  held: z.int(),
  exitCode: z.int().nullable(),
  id: z.string(),
  command: z.array(z.string()),
  /** Both in milliseconds since the epoch. `since` is when the status last changed. */
  createdAt: z.number(),
  since: z.number(),
  /** Why the first held message waits, and whether it has waited long enough to need a person. */
  hold: z.object({ reason: z.string(), escalated: z.boolean() }).nullable(),
  /** The branch of its worktree. */
  branch: z.string().nullable(),
  /** Its process has outlived its broker: `pid` is running, but nothing can reach it. */
  survivor: z.boolean().optional(),
  /** One line for the border, such as how a resume went. */
  notice: z.string().nullable(),

  // An older broker leaves these out.
  team: TeamPlace.optional(),
  project: z.string().nullable().default(null),
  /** The project's main folder on this agent's host, and what is the same for all its clones. */
  projectFolder: z.string().nullable().default(null),
  projectKey: z.string().nullable().default(null),
  /** The first line of the latest prompt, and of its answer. */
  task: z.string().nullable().default(null),
  summary: z.string().nullable().default(null),
  question: Question.nullable().default(null),
  /** Why the latest turn or the process failed. */
  failure: z.string().nullable().default(null),
  needsYou: z.boolean().default(false),
  /** Its program has sent this notification, or with no text has rung the bell, and nobody has looked since. */
  alert: z.object({ text: z.string(), at: z.number() }).nullable().default(null),
  /** How many turns it has had. */
  turns: z.int().default(0),
  /** How many of the held messages a failure has paused. */
  paused: z.int().default(0),
  usage: Usage.default(NO_USAGE),
  /** Why a coding agent reports no answers, although its kind could. */
  noHooks: z.string().nullable().default(null),
  changes: Changes.nullable().default(null),
  /** Its worktree's `AGENTS_PORT`. */
  port: z.int().nullable().default(null),
  /** When the newest of its changed files was written. */
  changedAt: z.number().nullable().default(null),
  /** The agents whose work would not merge with this one's. */
  conflictsWith: z.array(z.string()).default([]),
  /** The same with the files, and also with its base, whose branch `with` then names. */
  conflicts: z
    .array(z.object({ with: z.string(), base: z.boolean(), files: z.array(z.string()) }))
    .default([]),
});
export type AgentInfo = z.infer<typeof AgentInfo>;

/** What git says of an agent's folder. `branch` takes the place of the one that is stored. */
export type WorkInfo = Partial<Pick<AgentInfo, 'branch'>> &
  Pick<
    AgentInfo,
    | 'project'
    | 'projectFolder'
    | 'projectKey'
    | 'changes'
    | 'changedAt'
    | 'conflictsWith'
    | 'conflicts'
  >;
