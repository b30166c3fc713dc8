// Questions about a git repository. None of them changes it.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { AgentsError } from '../protocol/errors';
import { checkFolder } from '../config/folders';
import { askGit, git } from './git';

export interface Checkout {
  path: string;
  branch?: string;
}

/** Asks the file system and not git, so that an agent in a plain folder costs no subprocess. */
function isInRepository(folder: string): boolean {
  if (existsSync(join(folder, '.git'))) return true;
  return dirname(folder) !== folder && isInRepository(dirname(folder));
}

/** The top folder of the checkout that holds `folder`. */
export function topOf(folder: string): Promise<string> {
  checkFolder(folder);
  if (isInRepository(folder)) return git(folder, ['rev-parse', '--show-toplevel']);
  throw new AgentsError('failed', `${folder} is not in a git repository`, 'Make one: git init');
}

export function commitOf(folder: string, ref: string): Promise<string | undefined> {
  return askGit(folder, ['rev-parse', '--quiet', '--verify', `${ref}^{commit}`]);
}

/** For the diff of an agent without a worktree. It never keeps the agent from starting. */
export async function startCommitOf(folder: string): Promise<string | undefined> {
  return isInRepository(folder) ? commitOf(folder, 'HEAD').catch(() => undefined) : undefined;
}

export function tipOf(folder: string, branch: string | null): Promise<string | undefined> {
  return branch === null ? Promise.resolve(undefined) : commitOf(folder, `refs/heads/${branch}`);
}

/** Nothing while HEAD is detached. */
export async function currentBranch(folder: string): Promise<string | undefined> {
  return (await askGit(folder, ['symbolic-ref', '--quiet', 'HEAD']))?.replace('refs/heads/', '');
}

/** The repository's own folder first, then its worktrees. */
export async function checkoutsOf(folder: string): Promise<Checkout[]> {
  const listed = await git(folder, ['worktree', 'list', '--porcelain']);
  return listed.split('\n\n').map((entry) => ({
    path: /^worktree (.*)/.exec(entry)?.[1] ?? '',
    branch: /^branch refs\/heads\/(.*)/m.exec(entry)?.[1],
  }));
}

/** How many commits the tips have that the others lack. */
export async function countCommits(
  folder: string,
  tips: (string | undefined)[],
  others: (string | undefined)[],
): Promise<number> {
  const range = [...tips, '--not', ...others].filter((word) => word !== undefined);
  return Number(await git(folder, ['rev-list', '--count', ...range, '--']));
}
