import * as z from 'zod';
import { AgentRef } from '../agent';
import { Argument } from './agents';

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

export const worktreeRoutes = {
  diff: {
    request: z.object({ agent: AgentRef }),
    response: z.object({
      /** What the files are compared with, for people: `main` or `commit 1a2b3c4`. */
      base: z.string(),
      files: z.array(ChangedFile),
    }),
  },
  merge: {
    /** With `commit`, what is uncommitted is first committed with that message. */
    request: z.object({ agent: AgentRef, commit: Argument.min(1).optional() }),
    response: z.object({
      branch: z.string(),
      base: z.string(),
      /** How many commits the base gained, and how many uncommitted files stayed behind. */
      commits: z.int(),
      uncommitted: z.int(),
    }),
  },
  /** The set-up command of the folder's project. A spawn skips one that is not approved. */
  getSetup: {
    request: Folder,
    response: z.object({ file: z.string(), command: z.string(), approved: z.boolean() }).nullable(),
  },
  /** Lasts for this repository until the command changes. */
  approveSetup: { request: Folder.extend({ command: z.string() }), response: z.object({}) },
};
