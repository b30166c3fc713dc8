import * as z from 'zod';
import { AgentRef } from '../agent';
import { Argument, Environment } from './agents';

export const ChangedFile = z.object({
  /** From the top of the repository. `from` is the old path of a renamed file. */
  path: z.string(),
  from: z.string().nullable(),
  status: z.enum(['added', 'modified', 'deleted', 'renamed']),
  added: z.int(),
  removed: z.int(),
  /** Its unified diff, from the `diff --git` line on. It may hold control characters. */
  patch: z.string(),
  /** Stands in for the content of a binary or huge file, whose patch is then only the header. */
  summary: z.string().nullable(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

/** As in `spawn`: absolute, or relative to the home folder. */
const Folder = z.object({ cwd: Argument.optional() });

/** Git runs with the caller's environment. A name may also be that of a worktree that `rm` kept. */
const WithGit = z.object({ agent: AgentRef, callerEnv: Environment.optional() });

export const worktreeRoutes = {
  diff: {
    request: WithGit.extend({
      /** Only what this turn changed. */
      turn: z.union([z.int().min(1), z.literal('last')]).optional(),
      /** From the agent's files to those of this one. */
      to: AgentRef.optional(),
      /** A larger change to one file is summarised. */
      patchBytes: z.int().min(0).optional(),
      /** Also give `exact`. */
      exact: z.boolean().optional(),
    }),
    response: z.object({
      /** What the files are compared with, for people: `main` or `commit 1a2b3c4`. */
      base: z.string(),
      files: z.array(ChangedFile),
      /** The folder that the paths start from. */
      top: z.string().optional(),
      turn: z.int().optional(),
      /** Why the diff may hold more or less than the agent's own work. */
      note: z.string().optional(),
      /** The whole patch, byte for byte, in base64. */
      exact: z.string().optional(),
    }),
  },
  merge: {
    /** With `commit`, what is uncommitted is first committed with that message. */
    request: WithGit.extend({ commit: Argument.min(1).optional(), squash: z.boolean().optional() }),
    response: z.object({
      branch: z.string(),
      base: z.string(),
      /** How many commits were merged, and how many uncommitted files stayed behind. */
      commits: z.int(),
      uncommitted: z.int(),
      warning: z.string().optional(),
    }),
  },
  /** The turns that have checkpoints, oldest first. `missed` says why one has no diff. */
  checkpoints: {
    request: z.object({ agent: AgentRef }),
    response: z.array(
      z.object({
        turn: z.int(),
        running: z.boolean(),
        undone: z.boolean(),
        missed: z.string().nullable(),
      }),
    ),
  },
  /** Puts back what this turn and the later ones changed; by default, the last. */
  undo: {
    request: WithGit.extend({ turn: z.int().min(1).optional() }),
    response: z.object({
      files: z.array(z.string()),
      turn: z.int(),
      /** A commit with the files as they were, and the shell command that brings them back. */
      saved: z.string().nullable(),
      restore: z.string().nullable(),
      /** What was changed and could not be put back. */
      note: z.string().nullable(),
    }),
  },
  /** Those that `rm` has kept. Only a broker that has this route knows the options added with it. */
  keptWorktrees: {
    request: z.object({}),
    response: z.array(
      z.object({ name: z.string(), path: z.string(), branch: z.string(), reason: z.string() }),
    ),
  },
  /** The set-up command of the folder's project. A spawn skips one that is not approved. */
  getSetup: {
    request: Folder,
    response: z.object({ file: z.string(), command: z.string(), approved: z.boolean() }).nullable(),
  },
  /** Lasts for this repository until the command changes. */
  approveSetup: { request: Folder.extend({ command: z.string() }), response: z.object({}) },
};
