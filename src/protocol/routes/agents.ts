import * as z from 'zod';
import { AgentInfo, AgentRef, Name, Size, TeamPlace } from '../agent';
import { MAX_HISTORY_PAGE_ROWS } from '../limits';

/** The kernel ends an argument or a variable at a NUL, which would silently change it. */
export const Argument = z.string().regex(/^[^\0]*$/, 'must not hold a NUL byte');
export const Environment = z.record(Argument, Argument);
export type Environment = z.infer<typeof Environment>;

const OneAgent = z.object({ agent: AgentRef });
const Nothing = z.object({});

export const agentRoutes = {
  spawn: {
    request: z.object({
      name: Name,
      /** A Relay host. */
      host: z.string().optional(),
      command: z.array(Argument).min(1),
      /** Absolute, or relative to the home folder, which is also the default. */
      cwd: Argument.optional(),
      kind: z.string().optional(),
      size: Size.optional(),
      /** The caller's environment, never stored. Without it the broker's own is used. */
      callerEnv: Environment.optional(),
      /** The `--env` values, which are stored. */
      env: Environment.optional(),
      worktree: z.boolean().optional(),
      /** Of the worktree: its branch, which may exist, and what it starts from. */
      branch: Argument.min(1).optional(),
      base: Argument.min(1).optional(),
      /** An agent asks, so nothing may run that only its project's own files ask for. */
      guarded: z.boolean().optional(),
      team: TeamPlace.optional(),
      mcp: z.boolean().optional(),
    }),
    response: AgentInfo,
  },
  list: { request: Nothing, response: z.array(AgentInfo) },
  get: { request: OneAgent, response: AgentInfo },
  read: {
    request: OneAgent.extend({ lines: z.int().min(1).optional(), ansi: z.boolean().optional() }),
    response: z.object({ text: z.string() }),
  },
  /** Rows are numbered from the first that the screen ever had, so output does not move them. */
  history: {
    request: OneAgent.extend({
      /** Without it, the newest rows are given. */
      from: z.int().optional(),
      count: z.int().min(0).max(MAX_HISTORY_PAGE_ROWS),
    }),
    response: z.object({
      /** The oldest row still kept, and one past the last row of the screen. */
      first: z.int(),
      end: z.int(),
      /** The number of `rows[0]`. */
      from: z.int(),
      cols: z.int(),
      rows: z.array(z.object({ ansi: z.string(), wrapped: z.boolean() })),
    }),
  },
  keys: {
    request: OneAgent.extend({
      keys: z.array(z.string()).optional(),
      literal: z.string().optional(),
    }),
    response: Nothing,
  },
  kill: { request: OneAgent, response: AgentInfo },
  remove: {
    /** With `force` its worktree goes too, whatever it holds, once that is in the commit `saved`. */
    request: OneAgent.extend({ force: z.boolean().optional(), callerEnv: Environment.optional() }),
    response: z.object({
      /** What was left in place, such as a worktree with unmerged work, and what to do about it. */
      note: z.string().nullable(),
      hint: z.string().optional(),
      saved: z.string().optional(),
    }),
  },
  rename: { request: OneAgent.extend({ name: Name }), response: AgentInfo },
};
