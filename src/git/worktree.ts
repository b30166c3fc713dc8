import * as z from 'zod';
import type { Git } from './git';
import {
  commitOf,
  countCommits,
  currentBranch,
  locate,
  renamedBranches,
  tipOf,
} from './repository';
import { commitTree } from './trees';

/** What is stored of an agent's worktree. */
export const Worktree = z.object({
  path: z.string(),
  branch: z.string(),
  /** The branch was there before the worktree, so it is never deleted. */
  borrowed: z.boolean().optional(),
  /** The repository's own folder, which outlasts its worktrees. */
  repository: z.string(),
  /** The checkout that it was made from, and the patterns of the files copied from there. */
  source: z.string(),
  copy: z.array(z.string()),
  /** The branch that it merges into; null if it started from none. */
  base: z.string().nullable(),
  startCommit: z.string(),
  /** The latest squash merge: the branch's `tip` then, and the `commit` that the base got for it. */
  squashed: z.object({ tip: z.string(), commit: z.string() }).optional(),
  port: z.int().optional(),
});
export type Worktree = z.infer<typeof Worktree>;

/** What a folder's files are compared with. */
export interface Base {
  /** For people: `main` or `commit 1a2b3c4`. */
  label: string;
  tree: string;
}

/** The worktree with the names that its branch and its base have now. */
export async function followRenames(git: Git, worktree: Worktree): Promise<Worktree> {
  const renamed = async (name: string) =>
    (await tipOf(git, name)) ? [] : renamedBranches(git, name);
  const { path, branch, base } = worktree;
  const names = await renamed(branch);
  // An earlier agent's branch may have had the same name.
  const current = names.length && locate(path)?.top === path && (await currentBranch(git.in(path)));
  const own = names.find((name) => name === current);
  return { ...worktree, branch: own ?? branch, base: base && ((await renamed(base))[0] ?? base) };
}

/** The commit of the branch up to which the base has its work, though not its commits. */
export async function squashedTip(git: Git, { squashed }: Worktree, baseTip: string | undefined) {
  if (!squashed || !baseTip || !(await commitOf(git, squashed.commit))) return undefined;
  return (await countCommits(git, [squashed.commit], [baseTip])) === 0 ? squashed.tip : undefined;
}

/** The base's tip, as it would be had a squash been an ordinary merge: the same work is not merged twice. */
export async function tipForMerging(git: Git, worktree: Worktree, baseTip: string) {
  const squashed = await squashedTip(git, worktree, baseTip);
  return squashed ? commitTree(git, `${baseTip}^{tree}`, [baseTip, squashed]) : baseTip;
}

/** A worktree is compared with where it last met its base, so that others' commits never show. */
export async function baseOfWorktree(git: Git, worktree: Worktree): Promise<Base> {
  const { base, startCommit } = worktree;
  const tip = await tipOf(git, base);
  if (!base || !tip) return baseOfFolder(git, startCommit);
  const met = [tip, startCommit, (await squashedTip(git, worktree, tip)) ?? tip];
  const fork = await git.ask(['merge-base', 'HEAD', ...met]);
  return fork ? { label: base, tree: fork } : baseOfFolder(git, startCommit);
}

/** `start` is the commit that work began at. It is `null` if there was none yet. */
export async function baseOfFolder(git: Git, start: string | null): Promise<Base> {
  const commit = start && ((await commitOf(git, start)) ?? (await commitOf(git, 'HEAD')));
  if (commit) return { label: `commit ${commit.slice(0, 7)}`, tree: commit };
  const empty = await git.run(['hash-object', '-t', 'tree', '--stdin']);
  return { label: 'an empty repository', tree: empty };
}
