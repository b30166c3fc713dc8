import * as z from 'zod';

/** What is stored of an agent's worktree. */
export const Worktree = z.object({
  path: z.string(),
  branch: z.string(),
  /** The repository's own folder, which outlasts its worktrees. */
  repository: z.string(),
  /** The checkout that it was made from, and the patterns of the files copied from there. */
  source: z.string(),
  copy: z.array(z.string()),
  /** The branch that it merges into; null if HEAD was detached. */
  base: z.string().nullable(),
  startCommit: z.string(),
});
export type Worktree = z.infer<typeof Worktree>;
