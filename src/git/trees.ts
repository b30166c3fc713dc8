// A checkout's files as a git tree, and changes between trees. It all happens in temporary indexes, so
// the person's own is only read.
import { readdirSync, rmSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AgentsError } from '../protocol/errors';
import { copiesIn } from './copies';
import { gitFailure, type Git } from './git';
import { NO_HOOKS } from './guard';
import { statOf, terminated } from './names';
import { commitOf, locateOrFail } from './repository';

const SCRATCH_PREFIX = 'git-';

/** Git's exit codes for a merge with conflicts, and for an option that it does not have. */
const CONFLICTS = 1;
const BAD_USAGE = 129;

/** For commits that are only a means: the same content gives the same commit. */
const ANONYMOUS = { NAME: 'agents', EMAIL: 'agents@localhost', DATE: '@0 +0000' };

/** A file that differs from HEAD. `state` is the two letters of `git status --short`. */
export interface Uncommitted {
  state: string;
  name: string;
}

/** One file of two trees, as `MODE OBJECT`. Where there is no such file, both are zeros. */
export interface Difference {
  name: string;
  from: string;
  to: string;
}

export const isAbsent = (entry: string): boolean => entry.startsWith('000000');
export const namesOf = (files: { name: string }[]): string[] => files.map(({ name }) => name);

export async function statusOf(git: Git, ...flags: string[]): Promise<Uncommitted[]> {
  const format = ['--porcelain', '-z', '--no-renames', '--untracked-files=all'];
  const lines = await git.fields(['status', ...format, '--ignore-submodules=dirty', ...flags]);
  return lines.map((line) => ({ state: line.slice(0, 2), name: line.slice(3) }));
}

/** Without the files that were copied in, which are often secrets and never the agent's work. */
export async function uncommittedIn(git: Git, copy: string[] = []): Promise<Uncommitted[]> {
  const copies = new Set(await copiesIn(git, copy));
  return (await statusOf(git.with({}, ...NO_HOOKS))).filter(({ name }) => !copies.has(name));
}

/** Git lists a repository inside the checkout as one untracked folder, and cannot store its files. */
export const isNested = ({ name }: Uncommitted): boolean => name.endsWith('/');

/** Makes the index agree with these files. */
export async function stage(git: Git, files: Uncommitted[]): Promise<void> {
  const isDeleted = ({ state }: Uncommitted) => /^[^U]D|^D /.test(state);
  const update = async (names: string[], ...flags: string[]) => {
    if (names.length > 0)
      await git.run(['update-index', ...flags, '-z', '--stdin'], { input: terminated(names) });
  };
  await update(namesOf(files.filter(isDeleted)), '--force-remove');
  const present = files.filter((file) => !isDeleted(file) && !isNested(file));
  await update(namesOf(present), '--add', '--remove', '--replace');
}

export async function withScratchFolder<T>(git: Git, work: (folder: string) => Promise<T>) {
  const folder = await mkdtemp(join(git.context.scratch, SCRATCH_PREFIX));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** For what a crash has left. */
export function clearScratchFolders(scratch: string): void {
  for (const name of readdirSync(scratch).filter((each) => each.startsWith(SCRATCH_PREFIX)))
    rmSync(join(scratch, name), { recursive: true, force: true });
}

export function withEmptyIndex<T>(git: Git, work: (git: Git, index: string) => Promise<T>) {
  return withScratchFolder(git, (folder) => {
    const index = join(folder, 'index');
    const plain = ['core.splitIndex=false', 'index.sparse=false', 'core.safecrlf=false'];
    return work(git.with({ GIT_INDEX_FILE: index }, ...plain), index);
  });
}

export function withIndexCopy<T>(git: Git, work: (git: Git) => Promise<T>): Promise<T> {
  return withEmptyIndex(git.with({}, ...NO_HOOKS), async (scratch, copy) => {
    const index = join(locateOrFail(git.folder).gitFolder, 'index');
    const stats = await stat(index).catch(() => undefined);
    if (stats) {
      await copyFile(index, copy);
      // Git rereads a file that is no older than the index. A newer copy would hide an edit of that second.
      await utimes(copy, stats.atime, Math.floor(stats.mtimeMs / 1000));
    }
    return work(scratch);
  });
}

/** A git that is passed through `shared` reads the objects of all these, and writes to a temporary folder. */
export function withScratchObjects<T>(
  all: [{ git: Git }, ...{ git: Git }[]],
  work: (shared: (git: Git) => Git) => Promise<T>,
): Promise<T> {
  return withScratchFolder(all[0].git, async (folder) => {
    const repositories = all.map(({ git }) => locateOrFail(git.folder).common);
    await borrowObjects(folder, repositories);
    return work((git) => git.with({ GIT_OBJECT_DIRECTORY: folder }));
  });
}

/** Lets a folder of objects read those of these repositories. */
export async function borrowObjects(objects: string, repositories: string[]): Promise<void> {
  const lines = repositories.map((common) => `${JSON.stringify(join(common, 'objects'))}\n`);
  await mkdir(join(objects, 'info'), { recursive: true });
  await writeFile(join(objects, 'info/alternates'), [...new Set(lines)].join(''));
}

/** The checkout as `git commit` would store it, with these files too although they may be ignored. */
export function treeOfFiles(git: Git, copy: string[] = [], also: string[] = []): Promise<string> {
  return withIndexCopy(git, async (scratch) => {
    const files = await uncommittedIn(git, copy);
    for (const name of also) {
      const stats = await statOf(git.folder, name);
      files.push({ name, state: stats && !stats.isDirectory() ? ' M' : ' D' });
    }
    await stage(scratch, files);
    return scratch.run(['write-tree']);
  });
}

/** The same as a commit on top of HEAD, which no branch has. */
export async function commitOfFiles(git: Git, copy: string[] = []): Promise<string> {
  return commitTree(git, await treeOfFiles(git, copy), [await commitOf(git, 'HEAD')]);
}

/** A commit of ours, for which the person needs no identity and no key. */
export function commitTree(
  git: Git,
  tree: string,
  parents: (string | undefined)[],
  { message = '', dated = false } = {},
): Promise<string> {
  const identity = { ...ANONYMOUS, ...(dated && { DATE: new Date().toISOString() }) };
  const variables = ['AUTHOR', 'COMMITTER'].flatMap((role) =>
    Object.entries(identity).map(([key, value]) => [`GIT_${role}_${key}`, value] as const),
  );
  const links = [...new Set(parents)].flatMap((parent) => (parent ? ['-p', parent] : []));
  return git
    .with(Object.fromEntries(variables), 'i18n.commitEncoding=UTF-8')
    .run(['commit-tree', '--no-gpg-sign', ...links, tree], { input: message });
}

/** Keeps a commit from git's housekeeping, on no branch, until the person deletes the ref. */
export async function keepCommit(git: Git, name: string, commit: string): Promise<void> {
  await git.with({}, ...NO_HOOKS).run(['update-ref', `refs/agents/${name}`, commit]);
}

export async function differences(git: Git, from: string, to: string): Promise<Difference[]> {
  const flags = ['-r', '-z', '--no-renames', '--no-abbrev', '--ignore-submodules=none'];
  const output = (await git.bytes(['diff-tree', ...flags, from, to])).toString('latin1');
  return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]*)\0/g)].map(
    ([, oldMode, newMode, oldObject, newObject, name = '']) => ({
      name,
      from: `${oldMode} ${oldObject}`,
      to: `${newMode} ${newObject}`,
    }),
  );
}

/** The tree with these changes taken back. */
export async function revertedTree(git: Git, tree: string, changes: Difference[]): Promise<string> {
  if (changes.length === 0) return tree;
  return withEmptyIndex(git.with({}, ...NO_HOOKS), async (scratch) => {
    await scratch.run(['read-tree', tree]);
    const input = terminated(changes.map(({ from, name }) => `${from}\t${name}`));
    await scratch.run(['update-index', '-z', '--index-info'], { input });
    return scratch.run(['write-tree', '--missing-ok']);
  });
}

/** Merges in the object store alone, so that a conflict touches no file, index or branch. */
export async function mergeTrees(git: Git, ours: string, theirs: string) {
  const flags = ['--write-tree', '--name-only', '--no-messages', '-z'];
  const result = await git.attempt(['merge-tree', ...flags, ours, theirs]);
  const [tree, ...conflicts] = result.stdout.toString('latin1').split('\0').filter(Boolean);
  if (result.code === BAD_USAGE)
    throw new AgentsError('unsupported', 'merging work that has diverged needs git 2.38 or later');
  if (!tree || (result.code !== 0 && result.code !== CONFLICTS)) throw gitFailure(result);
  // A file that a folder is in the way of is listed as NAME~COMMIT.
  const names = conflicts.map((name) => name.replace(/~[0-9a-f]{40,}$/, ''));
  return { tree, clean: result.code === 0, conflicts: [...new Set(names)] };
}
