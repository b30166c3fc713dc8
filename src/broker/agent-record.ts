import * as z from 'zod';
import { Size } from '../protocol/agent';
import { Environment } from '../protocol/routes/agents';
import { Worktree } from '../git/worktree';
import { ProcessIdentity } from '../system/process-identity';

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
  kind: z.string(),
  /** Given with `--kind`, so it does not follow the foreground process. */
  kindIsExplicit: z.boolean(),
  mcp: z.boolean(),
  size: Size,
  worktree: Worktree.optional(),
  /** What was checked out in its folder when it was spawned. */
  startCommit: z.string().optional(),

  instance: z.string(),
  /** Null until the process has started. */
  process: ProcessIdentity.nullable(),
  /** Null if the agent was running when this was written. */
  exit: z.object({ code: z.int().nullable() }).nullable(),
  /** The id that a hook or `report --session` last gave, and the kind that was running then. */
  conversation: z.object({ id: z.string(), kind: z.string() }).nullable(),
  /** Of a shell pane: where it last was, and the agent that was running in it. */
  lastFolder: z.string().optional(),
  inner: z.object({ command: z.array(z.string()), process: ProcessIdentity.nullable() }).nullish(),
  /** The latest coding agent that had the terminal, for which prose is still meant. */
  lastAgentKind: z.string().optional(),
  /** The reported answer to the latest prompt. */
  answer: z.string().nullable(),
});
export type AgentRecord = z.infer<typeof AgentRecord>;

let lastCreatedAt = 0;

/** It orders the agents after a restart, so no two share it. */
export function nextCreatedAt(): number {
  return (lastCreatedAt = Math.max(Date.now(), lastCreatedAt + 1));
}
