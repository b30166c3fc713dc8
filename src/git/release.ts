import { existsSync } from 'node:fs';
import { rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { counted } from '../protocol/text';
import { compareCopies } from './copies';
import { git, tryGit } from './git';
import { commitOf, countCommits, tipOf } from './repository';
import { countUncommitted } from './uncommitted';
import type { Worktree } from './worktree';

/** Deletes a worktree and its branch if no work would be lost. Otherwise it says what work is there. */
export async function releaseWorktree(worktree: Worktree): Promise<string | undefined> {
  const { path, branch, repository, base, startCommit } = worktree;
  const present = existsSync(path);
  const tip = await tipOf(repository, branch);
  // The agent may have left its branch, and committed elsewhere.
  const tips = [tip, present ? await commitOf(path, 'HEAD') : undefined];
  const unmerged = await countCommits(repository, tips, [
    startCommit,
    await tipOf(repository, base),
  ]);
  const uncommitted = present ? await countUncommitted(worktree) : 0;
  const copies = present ? await compareCopies(worktree) : { same: [], changed: [] };
  const work = [
    unmerged > 0 && counted(unmerged, 'unmerged commit'),
    uncommitted > 0 && counted(uncommitted, 'uncommitted file'),
    copies.changed.length > 0 && `its own version of ${copies.changed[0]}`,
  ].filter(Boolean);
  if (work.length > 0) return `it has ${work.join(' and ')}`;

  for (const file of copies.same) await rm(join(path, file));
  // Never forced: git checks once more that the worktree is clean.
  const remove = ['-c', 'status.showUntrackedFiles=normal', 'worktree', 'remove', path];
  await (present ? git : tryGit)(repository, remove);
  if (tip && tip === (await tipOf(repository, branch)))
    await tryGit(repository, ['branch', '-D', branch]);
  // The repository's other worktrees may be in it.
  await rmdir(dirname(path)).catch(() => {});
  return undefined;
}
