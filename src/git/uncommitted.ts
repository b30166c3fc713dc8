import { exceptCopies } from './copies';
import { fieldsOf, git, tryGit, type GitOptions } from './git';
import type { Worktree } from './worktree';

export async function countUncommitted({ path, copy }: Worktree): Promise<number> {
  const flags = [
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=no',
    '--ignore-submodules=none',
  ];
  const changed = fieldsOf(await git(path, ['status', ...flags]));
  const others = ['ls-files', '--others', '--exclude-standard', '-z', ...exceptCopies(copy)];
  return changed.length + fieldsOf(await git(path, others)).length;
}

/** Tells an index of a folder's new files, without storing their content. */
export async function announceNewFiles(
  folder: string,
  copy: string[],
  options?: GitOptions,
): Promise<void> {
  // It fails for a nested repository without a commit, and still takes everything else.
  const add = ['-c', 'core.splitIndex=false', 'add', '--intent-to-add', '--ignore-errors'];
  await tryGit(folder, [...add, ...exceptCopies(copy)], options);
}

export async function commitEverything({ path, copy }: Worktree, message: string): Promise<void> {
  await announceNewFiles(path, copy);
  await git(path, ['commit', '--quiet', '--all', '--message', message]);
}
