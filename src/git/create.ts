import { existsSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { AgentsError } from '../protocol/errors';
import { git, tryGit } from './git';
import type { Project } from './project';
import { commitOf, currentBranch } from './repository';
import type { Worktree } from './worktree';

const BRANCH_FOLDER = 'agents';

/** Chooses a branch and a folder that are both free. An earlier agent of this name may have left either. */
export async function planWorktree(
  root: string,
  project: Project,
  name: string,
): Promise<Worktree> {
  const { source, repository, copy } = project;
  const startCommit = await commitOf(source, 'HEAD');
  if (!startCommit) {
    const cause = `${source} has no commit for a worktree to start from`;
    throw new AgentsError('failed', cause, 'Commit something first.');
  }
  const base = (await currentBranch(source)) ?? null;
  const listed = await git(source, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads']);
  // Branches are files, and macOS does not tell their names apart by case.
  const taken = listed.toLowerCase().split('\n');
  const prefix = BRANCH_FOLDER + (taken.includes(BRANCH_FOLDER) ? '-' : '/');
  await mkdir(root, { recursive: true, mode: 0o700 });
  const parent = join(await realpath(root), basename(repository));
  // The dots that a name may have and a branch may not.
  const stem = name.replace(/\.(?=\.|lock$|$)/g, '-');
  for (let number = 1; ; number++) {
    const leaf = number === 1 ? stem : `${stem}-${number}`;
    const [path, branch] = [join(parent, leaf), prefix + leaf];
    const clashes = taken.some((other) => `${other}/`.startsWith(`${branch.toLowerCase()}/`));
    if (!clashes && !existsSync(path))
      return { path, branch, repository, source, copy, base, startCommit };
  }
}

export async function addWorktree(worktree: Worktree, signal?: AbortSignal): Promise<void> {
  const { source, branch, path, startCommit } = worktree;
  // --force, since git may still list a worktree here whose folder was deleted by hand.
  await git(source, ['worktree', 'add', '--quiet', '--force', '-b', branch, path, startCommit], {
    signal,
  });
}

/** Takes back a worktree in which no agent has ever run. */
export async function discardWorktree({
  repository,
  path,
  branch,
  startCommit,
}: Worktree): Promise<void> {
  await tryGit(repository, ['worktree', 'remove', '--force', '--force', path]);
  await tryGit(repository, ['update-ref', '-d', `refs/heads/${branch}`, startCommit]);
}
