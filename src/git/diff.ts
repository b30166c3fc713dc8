import { copyFile, mkdtemp, rm, stat, utimes } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { MAX_DIFFED_FILE_BYTES } from '../protocol/limits';
import type { Response } from '../protocol/routes';
import { parseDiff } from './diff-output';
import { askGit, git, gitFailure, tryGit } from './git';
import { tipOf, topOf } from './repository';
import { announceNewFiles } from './uncommitted';
import type { Worktree } from './worktree';

/** One format, whatever the person has configured. Past the threshold, git reads no content. */
const DIFF = [
  ...[
    'core.quotePath=false',
    'core.splitIndex=false',
    'diff.autoRefreshIndex=true',
    'diff.suppressBlankEmpty=false',
    `core.bigFileThreshold=${MAX_DIFFED_FILE_BYTES}`,
  ].flatMap((setting) => ['-c', setting]),
  ...['diff', '-z', '--raw', '--numstat', '--patch', '--find-renames', '--submodule=short'],
  ...['--no-color', '--no-ext-diff', '--no-textconv', '--no-relative'],
  ...['--src-prefix=a/', '--dst-prefix=b/'],
];

/** A folder, and the worktree that holds it or else the commit that work there started from. */
export interface Workplace {
  cwd: string;
  worktree?: Worktree;
  startCommit?: string;
}

/** All that differs between a folder's base and its files. `scratch` is a folder to work in. */
export async function diffOf(
  record: Workplace,
  scratch: string,
  signal: AbortSignal,
): Promise<Response<'diff'>> {
  const folder = record.worktree?.path ?? record.cwd;
  const top = await topOf(folder);
  const { label, tree } = await baseOf(record, folder);
  const temporary = await mkdtemp(join(scratch, 'diff-'));
  try {
    // Git shows only the files that an index lists, so a copy of the person's gets the new ones.
    const env = { GIT_INDEX_FILE: join(temporary, 'index') };
    await copyIndex(folder, env.GIT_INDEX_FILE);
    await announceNewFiles(folder, record.worktree?.copy ?? [], { env, signal });
    const result = await tryGit(folder, [...DIFF, tree, '--', '.'], { env, signal });
    if (result.code !== 0 && !result.cut) throw gitFailure(result);
    return { base: label, files: await parseDiff(result, top) };
  } finally {
    await rm(temporary, { recursive: true, force: true });
  }
}

/** A worktree is compared with where it last met its base, so that others' commits never show. */
async function baseOf(
  { worktree, startCommit }: Workplace,
  folder: string,
): Promise<{ label: string; tree: string }> {
  const tip = worktree && (await tipOf(folder, worktree.base));
  const fork = tip && (await askGit(folder, ['merge-base', tip, 'HEAD']));
  if (fork && worktree.base) return { label: worktree.base, tree: fork };
  const commit = worktree?.startCommit ?? startCommit;
  if (commit) return { label: `commit ${commit.slice(0, 7)}`, tree: commit };
  return {
    label: 'an empty repository',
    tree: await git(folder, ['hash-object', '-t', 'tree', '--stdin']),
  };
}

async function copyIndex(folder: string, copy: string): Promise<void> {
  const index = resolve(folder, await git(folder, ['rev-parse', '--git-path', 'index']));
  const stats = await stat(index).catch(() => undefined);
  if (!stats) return;
  await copyFile(index, copy);
  // Git rereads a file that is no older than the index. A newer copy would hide an edit of that second.
  await utimes(copy, stats.atime, Math.floor(stats.mtimeMs / 1000));
}
