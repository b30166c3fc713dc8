// Which checkouts would not merge, with each other or with their base, uncommitted work included.
import type { Git } from './git';
import { shown, touching } from './names';
import { tipOf } from './repository';
import { commitOfFiles, differences, mergeTrees, namesOf, withScratchObjects } from './trees';
import { tipForMerging, type Worktree } from './worktree';

export interface Work {
  /** At the top of the checkout. */
  git: Git;
  worktree?: Worktree;
  /** The commit that it is compared with, and the files in which it differs. */
  since: string;
  names: string[];
}

export interface Conflict<T> {
  one: T;
  /** None if it is with the base of `one`. */
  other?: T;
  files: string[];
}

/** Only work that has changed the same files is merged to find out, and nothing of that is kept. */
export async function findConflicts<T extends Work>(all: T[]): Promise<Conflict<T>[]> {
  const [first, ...rest] = all.filter(({ names }) => names.length > 0);
  if (!first) return [];
  return withScratchObjects([first, ...rest], async (shared) => {
    const sides = [first, ...rest].map((work) => {
      const git = shared(work.git);
      let made: Promise<string> | undefined;
      const commit = () => (made ??= commitOfFiles(git, work.worktree?.copy));
      return { work, git, commit, touches: touching(work.names) };
    });
    const conflicts: Conflict<T>[] = [];
    for (const [at, { work, git, commit, touches }] of sides.entries()) {
      const check = async (theirs: () => Promise<string>, names: string[], other?: T) => {
        const both = names.filter(touches);
        if (both.length === 0) return;
        // Of two with no history in common, or a folder that has just gone, nothing can be said.
        const merged = await Promise.all([commit(), theirs()])
          .then((commits) => mergeTrees(git, ...commits))
          .catch(() => ({ conflicts: [] }));
        // Two that forked at different commits also differ by their base's work, which is not theirs.
        const isShared = touching(both);
        const files = merged.conflicts.filter((name) => !other || isShared(name));
        if (files.length > 0) conflicts.push({ one: work, other, files: files.map(shown) });
      };
      const { worktree, since } = work;
      const tip = worktree && (await tipOf(git, worktree.base));
      if (worktree && tip && tip !== since)
        await check(
          () => tipForMerging(git, worktree, tip),
          namesOf(await differences(git, since, tip)),
        );
      for (const other of sides.slice(at + 1))
        if (other.git.folder !== git.folder)
          await check(other.commit, other.work.names, other.work);
    }
    return conflicts;
  });
}
