import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { TurnRecord } from '../agent/ledger';
import { isSameFolder } from '../config/folders';
import { Size, TeamPlace, Usage } from '../protocol/agent';
import { Environment } from '../protocol/routes/agents';
import { Comment } from '../protocol/routes/comments';
import { Worktree } from '../git/worktree';
import { ProcessIdentity } from '../system/process-identity';

/** The variables that say where a coding agent's conversations are. Null for one that was unset. */
const StoreEnvironment = z.record(z.string(), z.string().nullable());
export type StoreEnvironment = z.infer<typeof StoreEnvironment>;

/** What is stored of an agent. A field that is added needs a default, so that old files open. */
export const AgentRecord = z.object({
  id: z.uuid(),
  name: z.string(),
  host: z.string(),
  createdAt: z.number(),
  command: z.array(z.string()),
  cwd: z.string(),
  /** Only the `--env` values. The rest of the environment holds keys, and is never written. */
  env: Environment,
  storeEnv: StoreEnvironment.optional(),
  /** It was started to make a worktree of its own, as by `claude -w`. */
  ownWorktree: z.boolean().optional(),
  kind: z.string(),
  /** Given with `--kind`, so it does not follow the foreground process. */
  kindIsExplicit: z.boolean(),
  team: TeamPlace.optional(),
  mcp: z.boolean(),
  size: Size,
  worktree: Worktree.optional(),
  /** Another agent started it, through an MCP server that allows no shell. */
  guarded: z.boolean().optional(),
  /** What was checked out in its folder when it was spawned. */
  startCommit: z.string().optional(),
  /** Those of its review that are unsent. */
  comments: z.array(Comment).optional(),

  instance: z.string(),
  /** Null until the process has started. */
  process: ProcessIdentity.nullable(),
  /** Null if the agent was running when this was written. */
  exit: z
    .object({
      code: z.int().nullable(),
      failure: z.string().optional(),
      seen: z.boolean().optional(),
    })
    .nullable(),
  /** The id that a hook or `report --session` last gave, and the kind that was running then. */
  conversation: z.object({ id: z.string(), kind: z.string() }).nullable(),
  /** Where a shell last was, or the folder that the hooks of an agent with `ownWorktree` last named. */
  lastFolder: z.string().optional(),
  /** The coding agent that was running in a shell. */
  inner: z
    .object({
      command: z.array(z.string()),
      process: ProcessIdentity.nullable(),
      storeEnv: StoreEnvironment.optional(),
    })
    .nullish(),
  /** The latest coding agent that had the terminal, for which prose is still meant. */
  lastAgentKind: z.string().optional(),
  /** The reported answer to the latest prompt. */
  answer: z.string().nullable(),
  turns: TurnRecord.optional(),
  usage: Usage.optional(),
  /** What the agent is to be told along with its next message. */
  note: z.string().optional(),
});
export type AgentRecord = z.infer<typeof AgentRecord>;

/** The change that says where a shell is now. */
export function movedTo({ cwd }: AgentRecord, folder: string): Pick<AgentRecord, 'lastFolder'> {
  return { lastFolder: isSameFolder(cwd, folder) ? undefined : folder };
}

/** For a process that we did not start, and of which we know no more than this. */
export function foundRecord(
  known: Pick<AgentRecord, 'name' | 'host' | 'command' | 'kind' | 'size'>,
): AgentRecord {
  const id = randomUUID();
  return {
    ...{
      id,
      instance: id,
      createdAt: nextCreatedAt(),
      cwd: '',
      env: {},
      kindIsExplicit: false,
      mcp: false,
    },
    ...{ process: null, exit: null, conversation: null, answer: null },
    ...known,
  };
}

let lastCreatedAt = 0;

/** It orders the agents after a restart, so no two share it. */
export function nextCreatedAt(): number {
  return (lastCreatedAt = Math.max(Date.now(), lastCreatedAt + 1));
}
