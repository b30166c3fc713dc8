// The files that a project has copied into each worktree because git does not track them.
import { cp, lstat, readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { fieldsOf, git } from './git';
import type { Worktree } from './worktree';

/** Git does the matching, so a pattern cannot reach outside the checkout, even through a link. */
async function untrackedMatches(folder: string, patterns: string[]): Promise<string[]> {
  if (patterns.length === 0) return [];
  const pathspecs = patterns.map((pattern) => `:(glob)${pattern}`);
  return fieldsOf(await git(folder, ['ls-files', '--others', '-z', '--', ...pathspecs]));
}

export async function copyFiles({ source, path, copy }: Worktree): Promise<void> {
  const options = { recursive: true, verbatimSymlinks: true, force: false };
  for (const file of await untrackedMatches(source, copy))
    await cp(join(source, file), join(path, file), options);
}

/** Pathspecs for all of a folder but its copies, which are often secrets and never the agent's work. */
export function exceptCopies(patterns: string[]): string[] {
  return ['--', '.', ...patterns.map((pattern) => `:(exclude,glob)${pattern}`)];
}

/** The copies in a worktree, by whether each is still the same as its original. */
export async function compareCopies(
  worktree: Worktree,
): Promise<Record<'same' | 'changed', string[]>> {
  const copies = { same: [] as string[], changed: [] as string[] };
  for (const file of await untrackedMatches(worktree.path, worktree.copy)) {
    const same = await Promise.all(
      [worktree.source, worktree.path].map((top) => contentOf(join(top, file))),
    ).then(
      ([original, copy]) => copy && original?.equals(copy),
      () => false,
    );
    copies[same ? 'same' : 'changed'].push(file);
  }
  return copies;
}

async function contentOf(file: string): Promise<Buffer> {
  return (await lstat(file)).isSymbolicLink() ? readlink(file, 'buffer') : readFile(file);
}
