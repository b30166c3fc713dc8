// Questions about a git repository. None of them changes it.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { checkFolder } from '../config/folders';
import { AgentsError } from '../protocol/errors';
import type { Git } from './git';

/** Where git keeps a checkout. */
export interface Location {
  top: string;
  /** Holds this checkout's HEAD and index. In a bare repository it is `top`. */
  gitFolder: string;
  /** Holds what all the checkouts share, so it is the same for each of them. */
  common: string;
}

/** By the file or folder that git keeps while it lasts. */
const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase or am',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick or revert',
  BISECT_START: 'bisect',
};
/** These name the branches that an operation will move or go back to, while HEAD is detached. */
const BRANCH_FILES = [
  'HEAD',
  'rebase-merge/head-name',
  'rebase-merge/update-refs',
  'rebase-apply/head-name',
  'BISECT_START',
];

/** Asks the file system and not git, so that it is at once, and a plain folder costs no subprocess. */
export function locate(folder: string): Location | undefined {
  try {
    for (let top = realpathSync(folder); ; top = dirname(top)) {
      const link = /^gitdir: (.*?)\r?$/s.exec(textOf(join(top, '.git')))?.[1];
      const gitFolder = [resolve(top, link ?? '.git'), top].find(isGitFolder);
      if (gitFolder && !(gitFolder === top && basename(top) === '.git')) {
        const common = realpathSync(resolve(gitFolder, textOf(join(gitFolder, 'commondir'))));
        return { top, gitFolder: realpathSync(gitFolder), common };
      }
      if (dirname(top) === top) return undefined;
    }
  } catch {
    return undefined;
  }
}

export function locateOrFail(folder: string): Location {
  checkFolder(folder);
  const location = locate(folder);
  if (location) return location;
  throw new AgentsError('failed', `${folder} is not in a git repository`, 'Make one: git init');
}

/** The folder that people know a repository by, which outlasts its worktrees. */
export function mainFolderOf({ top, gitFolder, common }: Location): string {
  if (gitFolder === common) return top;
  if (locate(dirname(common))?.gitFolder === common) return dirname(common);
  // A submodule's repository lies elsewhere, and names its checkout.
  const checkout = /^\s*worktree = "?(.*?)"?$/m.exec(textOf(join(common, 'config')))?.[1];
  return resolve(common, checkout ?? '');
}

/**
 * The same for a checkout and the worktrees that git has made of it, and for no other folder: anybody
 * can write a `.git` file that leads to a repository.
 */
export function provenMainFolder(folder: string): string | undefined {
  const location = locate(folder);
  if (!location) return undefined;
  const { top, gitFolder, common } = location;
  const isListed =
    dirname(gitFolder) === join(common, 'worktrees') &&
    resolve(gitFolder, textOf(join(gitFolder, 'gitdir'))) === join(top, '.git');
  return isListed ? mainFolderOf(location) : top;
}

function isGitFolder(folder: string): boolean {
  const has = (name: string) => existsSync(join(folder, name));
  return has('HEAD') && (has('commondir') || (has('objects') && has('refs')));
}

/** Empty if there is no such file. Reading a named pipe would never end. */
function textOf(file: string): string {
  return existsSync(file) && statSync(file).isFile()
    ? readFileSync(file, 'utf8').replace(/\n$/, '')
    : '';
}

/** What git has begun in a checkout, and waits for somebody to finish. */
export async function operationIn(git: Git): Promise<string | undefined> {
  const operation = operationByFiles(locateOrFail(git.folder).gitFolder);
  if (operation) return operation;
  // These are refs, which a repository with a reftable does not keep in files.
  for (const ref of ['CHERRY_PICK_HEAD', 'REVERT_HEAD'] as const)
    if (await commitOf(git, ref)) return OPERATIONS[ref];
  return undefined;
}

function operationByFiles(gitFolder: string): string | undefined {
  return Object.entries(OPERATIONS).find(([file]) => existsSync(join(gitFolder, file)))?.[1];
}

/** The same for a branch, in whichever checkout. An abort there would take back what we add. */
export function operationOn({ common }: Location, branch: string): string | undefined {
  const linked = join(common, 'worktrees');
  const others = existsSync(linked) ? readdirSync(linked).map((id) => join(linked, id)) : [];
  const names = [branch, `refs/heads/${branch}`, `ref: refs/heads/${branch}`];
  const holds = (folder: string) =>
    BRANCH_FILES.flatMap((file) => textOf(join(folder, file)).split('\n')).some((line) =>
      names.includes(line),
    );
  return [common, ...others].filter(holds).map(operationByFiles).find(Boolean);
}

export function commitOf(git: Git, ref: string): Promise<string | undefined> {
  return git.ask(['rev-parse', '--quiet', '--verify', '--end-of-options', `${ref}^{commit}`]);
}

export async function tipOf(git: Git, branch: string | null): Promise<string | undefined> {
  return branch === null ? undefined : commitOf(git, `refs/heads/${branch}`);
}

/** Nothing while HEAD is detached. */
export async function currentBranch(git: Git): Promise<string | undefined> {
  return (await git.ask(['symbolic-ref', '--quiet', 'HEAD']))?.replace('refs/heads/', '');
}

/** The same without a subprocess, where the repository keeps its refs in files. */
export function branchAt(top: string): string | undefined {
  const location = locate(top);
  const head = location?.top === top ? textOf(join(location.gitFolder, 'HEAD')) : '';
  return /^ref: refs\/heads\/([^.].*)/.exec(head)?.[1];
}

/** The branches that once had this name, the latest first. A branch's log moves with it. */
export async function renamedBranches(git: Git, branch: string): Promise<string[]> {
  const renaming = `--grep-reflog=Branch: renamed refs/heads/${branch} to `;
  const flags = ['--walk-reflogs', '--branches', '--no-show-signature', '--format=%gD', '-F'];
  const found = await git.ask(['log', ...flags, renaming, '--']);
  return found?.match(/^.*(?=@\{)/gm)?.map((ref) => ref.replace(/^refs\/heads\//, '')) ?? [];
}

/** The folder in which a branch is checked out, if any. `known` is one checkout of the repository. */
export async function checkoutOf(
  git: Git,
  branch: string,
  known: string,
): Promise<string | undefined> {
  const list = await git.run(['worktree', 'list', '--porcelain']);
  const entries = list.matchAll(/^worktree ([^]*?)\n(?:bare|HEAD \w+\n(?:branch (.*))?)/gm);
  const [, folder] = [...entries].find(([, , ref]) => ref === `refs/heads/${branch}`) ?? [];
  const listed = folder === undefined ? undefined : locate(folder);
  if (!listed || listed.top !== listed.gitFolder)
    return listed?.top === folder ? folder : undefined;
  // Where the git folder lies apart from its checkout, git lists that in its place.
  const configured = await git.in(listed.top).ask(['config', 'core.worktree']);
  const top = [known, resolve(listed.top, configured ?? '')].find(
    (each) => each !== listed.top && locate(each)?.gitFolder === listed.gitFolder,
  );
  if (top) return top;
  throw new AgentsError('failed', `${branch} is checked out, and git does not say where`);
}

/** How many commits the tips have that the others lack. */
export async function countCommits(
  git: Git,
  tips: (string | undefined)[],
  others: (string | undefined)[],
): Promise<number> {
  const range = [...tips, '--not', ...others].filter((word) => word !== undefined);
  return Number(await git.run(['rev-list', '--count', '--ignore-missing', ...range, '--']));
}

/** The submodules that are filled, by their path from the top. */
export async function submodulesOf(git: Git): Promise<string[]> {
  if (!existsSync(join(git.folder, '.gitmodules'))) return [];
  const flags = ['--file', '.gitmodules', '-z', '--get-regexp', '^submodule\\..*\\.path$'];
  const entries = ((await git.ask(['config', ...flags])) ?? '').split('\0').filter(Boolean);
  return entries
    .map((entry) => entry.slice(entry.indexOf('\n') + 1))
    .filter((path) => !path.split('/').includes('..') && path !== '.')
    .filter((path) => locate(join(git.folder, path))?.top === join(git.folder, path));
}

/** The `origin` in a form that is the same for every way to write it, and holds no password. */
export async function originOf(git: Git): Promise<string | undefined> {
  const url = await git.ask(['remote', 'get-url', 'origin']);
  if (!url) return undefined;
  const [, host = '', path = resolve(git.folder, url)] =
    /^\w[\w+]*:\/\/(?:[^/]*@)?([^/]*?)(?::\d+)?(\/.*)$/.exec(url) ??
    /^(?:[^/]*@)?([^/:]+):(.*)$/.exec(url) ??
    [];
  return `${host.toLowerCase()}/${path.replace(/^\/+|\/?(\.git)?\/*$/g, '')}`;
}
