import { existsSync, realpathSync } from 'node:fs';
import { cp, mkdir, realpath, rm } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { loadTeamFile, TEAM_FILE } from '../config/team-file';
import { AgentsError } from '../protocol/errors';
import { copyFiles } from './copies';
import type { Git } from './git';
import {
  commitOf,
  currentBranch,
  locateOrFail,
  mainFolderOf,
  submodulesOf,
  tipOf,
} from './repository';
import type { Worktree } from './worktree';

const BRANCH_FOLDER = 'agents';

/** A checkout, and what its agents.toml asks for each worktree. */
export interface Origin {
  repository: string;
  source: string;
  /** The way from `source` to the folder that was asked about. */
  subfolder: string;
  file: string;
  copy: string[];
  setup?: string;
}

export interface Wishes {
  /** The folder and the branch are called after it. */
  name: string;
  branch?: string;
  base?: string;
}

export function originAt(folder: string): Origin {
  const location = locateOrFail(folder);
  const file = join(location.top, TEAM_FILE);
  return {
    repository: mainFolderOf(location),
    source: location.top,
    subfolder: relative(location.top, realpathSync(folder)),
    file,
    copy: [],
    ...loadTeamFile(file)?.worktree,
  };
}

/** Chooses a branch and a folder that are both free. An earlier agent of this name may have left either. */
export async function planWorktree(
  git: Git,
  root: string,
  { source, repository, copy }: Origin,
  wishes: Wishes,
): Promise<Worktree> {
  const start = await startOf(git, wishes);
  const listed = await git.run(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads']);
  // Branches are files, and macOS does not tell their names apart by case.
  const taken = listed.toLowerCase().split('\n');
  const prefix = BRANCH_FOLDER + (taken.includes(BRANCH_FOLDER) ? '-' : '/');
  await mkdir(root, { recursive: true, mode: 0o700 });
  const parent = join(await realpath(root), basename(repository));
  // The dots that a name may have and a branch may not.
  const stem = wishes.name.replace(/\.(?=\.|lock$|$)/g, '-');
  for (let number = 1; ; number++) {
    const leaf = number === 1 ? stem : `${stem}-${number}`;
    const [path, branch] = [join(parent, leaf), wishes.branch ?? prefix + leaf];
    const clashes = taken.some((other) => `${other}/`.startsWith(`${branch.toLowerCase()}/`));
    if ((wishes.branch || !clashes) && !existsSync(path))
      return { path, branch, repository, source, copy, ...start };
  }
}

async function startOf(git: Git, { branch, base: ref }: Wishes) {
  if (branch !== undefined && (await git.ask(['check-ref-format', '--branch', branch])) !== branch)
    throw new AgentsError('usage', `"${branch}" cannot be the name of a branch`);
  const commit = await commitOf(git, ref ?? 'HEAD');
  if (!commit && ref !== undefined)
    throw new AgentsError('not_found', `${git.folder} has no branch, tag or commit "${ref}"`);
  if (!commit) {
    const cause = `${git.folder} has no commit for a worktree to start from`;
    throw new AgentsError('failed', cause, 'Commit something first.');
  }
  const base = (await (ref === undefined ? currentBranch(git) : branchFor(git, ref))) ?? null;
  const tip = branch && ((await tipOf(git, branch)) ?? (await remoteTipOf(git, branch)));
  if (!tip) return { base, startCommit: commit };
  const startCommit = (await git.ask(['merge-base', commit, tip])) ?? tip;
  return { base: base === branch ? null : base, startCommit, borrowed: true };
}

/** The local branch that a ref names, or that follows it, as `main` follows `origin/main`. */
async function branchFor(git: Git, ref: string): Promise<string | undefined> {
  if (await tipOf(git, ref)) return ref;
  const full = await git.ask(['rev-parse', '--verify', '--symbolic-full-name', ref]);
  const format = '--format=%(refname:lstrip=2) %(refname) %(upstream)';
  const branches = (await git.run(['for-each-ref', format, 'refs/heads']))
    .split('\n')
    .map((line) => line.split(' '))
    .filter(([, own, upstream]) => full && (own === full || upstream === full))
    .map(([name = '']) => name);
  return branches.find((name) => full?.endsWith(`/${name}`));
}

/** As `git switch` does, a name that just one remote has means that remote's branch. */
async function remoteTipOf(git: Git, branch: string): Promise<string | undefined> {
  const tips = await git.run([
    'for-each-ref',
    '--format=%(objectname)',
    `refs/remotes/*/${branch}`,
  ]);
  return tips && !tips.includes('\n') ? tips : undefined;
}

/** `git` is in the source checkout. */
export async function addWorktree(git: Git, worktree: Worktree): Promise<void> {
  const { branch, path, startCommit, borrowed, copy } = worktree;
  // git-crypt looks for its key in each checkout's own git folder.
  const keys = join(locateOrFail(git.folder).gitFolder, 'git-crypt');
  // A guarded checkout has to be made from inside, where other parts of the config may apply.
  const later = git.context.guarded || existsSync(keys);
  // Git may still list a worktree here whose folder was deleted by hand.
  await git.attempt(['worktree', 'remove', path]);
  const flags = ['--quiet', ...(later ? ['--no-checkout'] : [])];
  const what = borrowed ? [path, branch] : ['-b', branch, path, startCommit];
  await git.run(['worktree', 'add', ...flags, ...what]);
  if (later) {
    if (existsSync(keys))
      await cp(keys, join(locateOrFail(path).gitFolder, 'git-crypt'), { recursive: true });
    const checkout = ['checkout', '--quiet', '--force', '--no-recurse-submodules'];
    await git.in(path).run([`--work-tree=${path}`, ...checkout]);
  }
  await fillSubmodules(git, path);
  await copyFiles(git, path, copy);
}

/** Those that the source has filled are cloned from there, which needs no network and no password. */
async function fillSubmodules(source: Git, top: string): Promise<void> {
  const outer = source.in(top);
  for (const path of await submodulesOf(source)) {
    const entry = await outer.run(['--literal-pathspecs', 'ls-files', '--stage', '--', path]);
    const commit = /^160000 (\w+)/.exec(entry)?.[1];
    if (!commit) continue;
    const [from, to] = [source.in(join(source.folder, path)), source.in(join(top, path))];
    const clone = [
      'clone',
      '--quiet',
      '--no-checkout',
      '--origin=origin',
      '--no-recurse-submodules',
    ];
    await outer.with({ GIT_ALLOW_PROTOCOL: 'file' }).run([...clone, '--', from.folder, to.folder]);
    const url = await from.ask(['config', 'remote.origin.url']);
    if (url) await to.run(['config', '--', 'remote.origin.url', url]);
    if (!(await commitOf(to, commit))) await to.run(['fetch', '--quiet', 'origin', commit]);
    await to.run(['checkout', '--quiet', '--force', '--no-recurse-submodules', '--detach', commit]);
    await fillSubmodules(from, to.folder);
  }
}

/** Takes back a worktree in which no agent has ever run, however far its making got. */
export async function discardWorktree(git: Git, worktree: Worktree): Promise<void> {
  const { repository, path, branch, startCommit, borrowed } = worktree;
  await rm(path, { recursive: true, force: true, maxRetries: 5 });
  if (!existsSync(repository)) return;
  await git.in(repository).attempt(['worktree', 'remove', '--force', '--force', path]);
  if (!borrowed)
    await git.in(repository).attempt(['update-ref', '-d', `refs/heads/${branch}`, startCommit]);
}
