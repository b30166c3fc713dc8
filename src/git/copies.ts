// The files that a project has copied into each worktree because git does not track them.
import { constants } from 'node:fs';
import { copyFile, lstat, mkdir, readFile, readlink, symlink } from 'node:fs/promises';
import type { Git } from './git';
import { foldersOf, pathOf, statOf } from './names';

/** Git does the matching, so a pattern cannot reach outside the checkout, even through a link. */
export async function copiesIn(git: Git, patterns: string[]): Promise<string[]> {
  if (patterns.length === 0) return [];
  const pathspecs = patterns.map((pattern) => `:(glob)${pattern}`);
  const names = await git.fields(['ls-files', '--others', '-z', '--', ...pathspecs]);
  return names.filter((name) => !name.endsWith('/'));
}

/** It replaces nothing, and writes through no link that the worktree has in place of a folder. */
export async function copyFiles(source: Git, top: string, patterns: string[]): Promise<void> {
  for (const name of await copiesIn(source, patterns)) {
    const folders = foldersOf(name);
    const [there, ...above] = await Promise.all([name, ...folders].map((at) => statOf(top, at)));
    if (there || above.some((stats) => stats && !stats.isDirectory())) continue;
    const [from, to] = [pathOf(source.folder, name), pathOf(top, name)];
    await mkdir(pathOf(top, folders[0] ?? ''), { recursive: true });
    if ((await lstat(from)).isSymbolicLink()) await symlink(await readlink(from, 'buffer'), to);
    else await copyFile(from, to, constants.COPYFILE_FICLONE);
  }
}

/** The copies in a worktree that are no longer the same as their original. */
export async function changedCopies(git: Git, source: string, patterns: string[]) {
  const changed: string[] = [];
  for (const name of await copiesIn(git, patterns)) {
    const same = await Promise.all([contentOf(source, name), contentOf(git.folder, name)]).then(
      ([original, copy]) => original.equals(copy),
      () => false,
    );
    if (!same) changed.push(name);
  }
  return changed;
}

async function contentOf(top: string, name: string): Promise<Buffer> {
  const file = pathOf(top, name);
  return (await lstat(file)).isSymbolicLink() ? readlink(file, 'buffer') : readFile(file);
}
