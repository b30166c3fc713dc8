import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Changes } from '../protocol/agent';
import { AgentsError } from '../protocol/errors';
import {
  KIB,
  MAX_DIFF_BYTES,
  MAX_DIFFED_FILE_BYTES,
  MAX_EXACT_PATCH_BYTES,
  MAX_PATCH_BYTES,
  MIB,
} from '../protocol/limits';
import type { ChangedFile } from '../protocol/routes/worktrees';
import { gitFailure, type Git } from './git';
import { terminated } from './names';
import { isNested, uncommittedIn, withIndexCopy } from './trees';

/** One format, whatever the person has configured. */
const SETTINGS = [
  'core.quotePath=false',
  'diff.autoRefreshIndex=true',
  'diff.suppressBlankEmpty=false',
];
const DIFF = [
  ...['diff', '--find-renames', '--submodule=short', '--ignore-submodules=dirty', '-O/dev/null'],
  ...['--no-color', '--no-ext-diff', '--no-textconv', '--no-relative'],
  ...['--src-prefix=a/', '--dst-prefix=b/'],
];
const PATCH = ['--patch', '--unified=3'];
/** Past this, git reads no content. */
const SKIP_HUGE = `core.bigFileThreshold=${MAX_DIFFED_FILE_BYTES}`;

const RAW = /:[^\0]* (?:([RC])\d*\0([^\0]*)|(\w)\d*)\0([^\0]*)\0/gy;
const NUMSTAT = /(\d+|-)\t(\d+|-)\t(?:\0([^\0]*)\0)?([^\0]*)\0/gy;
const STATUS: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** Two sides to compare: `range` is what `git diff` takes, and `git` is at the top of the checkout. */
export interface Comparison {
  git: Git;
  range: string[];
}

/** Compares a tree with the files on the disk, in one folder of the checkout or in all. */
export function comparingFiles<T>(
  git: Git,
  { tree, copy, subfolder }: { tree: string; copy: string[]; subfolder: string },
  read: (comparison: Comparison) => Promise<T>,
): Promise<T> {
  return withIndexCopy(git, async (scratch) => {
    // Git shows only the files that an index lists. It reads these from the disk, and stores nothing.
    const added = (await uncommittedIn(git, copy)).filter(
      (file) => file.state === '??' && !isNested(file),
    );
    if (added.length > 0) {
      const empty = await git.run(['hash-object', '--stdin']);
      const input = terminated(added.map(({ name }) => `100644 ${empty}\t${name}`));
      await scratch.run(['update-index', '-z', '--index-info'], { input });
    }
    const range = [tree, '--', ...(subfolder ? [`:(literal)${subfolder}`] : [])];
    return read({ git: scratch, range });
  });
}

/** The totals, and the names of the files on both sides. */
export async function countChanges({ git, range }: Comparison) {
  const output = await git
    .with({}, ...SETTINGS, SKIP_HUGE)
    .bytes([...DIFF, '-z', '--numstat', ...range]);
  const changes: Changes = { files: 0, added: 0, removed: 0 };
  const names: string[] = [];
  for (const [, added, removed, from, name = ''] of output.toString('latin1').matchAll(NUMSTAT)) {
    changes.files++;
    changes.added += Number(added) || 0;
    changes.removed += Number(removed) || 0;
    names.push(name, ...(from ? [from] : []));
  }
  return { changes, names };
}

/** All of it, byte for byte, as `git apply` takes it. */
export async function exactPatch({ git, range }: Comparison): Promise<Buffer> {
  const result = await git
    .with({}, ...SETTINGS)
    .attempt([...DIFF, ...PATCH, '--binary', ...range], { maxBytes: MAX_EXACT_PATCH_BYTES });
  if (result.cut) {
    const cause = `the patch is over the limit of ${formatBytes(MAX_EXACT_PATCH_BYTES)}`;
    throw new AgentsError('too_large', cause, 'See which files make it so with --stat.');
  }
  if (result.code !== 0) throw gitFailure(result);
  return result.stdout;
}

/** For people to read. Git prints the names, the counts and the patches, each in the same order. */
export async function changedFiles(
  { git, range }: Comparison,
  patchBytes = MAX_PATCH_BYTES,
): Promise<ChangedFile[]> {
  const result = await git
    .with({}, ...SETTINGS, SKIP_HUGE)
    .attempt([...DIFF, '-z', '--raw', '--numstat', ...PATCH, ...range], {
      maxBytes: MAX_DIFF_BYTES,
    });
  if (result.code !== 0 && !result.cut) throw gitFailure(result);
  const stdout = result.stdout.toString();
  const end = stdout.indexOf('\0\0');
  if (end < 0 && result.cut)
    throw new AgentsError(
      'too_large',
      'too many files have changed to list',
      'Ignore generated ones in .gitignore.',
    );
  const names = [...stdout.matchAll(RAW)];
  const counts = [
    ...stdout.slice(names.reduce((sum, [whole]) => sum + whole.length, 0)).matchAll(NUMSTAT),
  ];
  const patches = splitPatches(stdout.slice(end + 2));
  if (result.cut) patches.pop();

  const files: ChangedFile[] = [];
  for (const [at, [, renamed, from = null, letter, path = '']] of names.entries()) {
    const [, added, removed] = counts[at] ?? [];
    const patch = patches[at] ?? '';
    const summary =
      added === '-'
        ? await describeUnread(join(git.folder, path))
        : describeUnshown(patch, patchBytes);
    files.push({
      ...{ path, from, status: STATUS[renamed ?? letter ?? ''] ?? 'modified' },
      ...{ added: Number(added) || 0, removed: Number(removed) || 0 },
      ...{ patch: summary ? patch.slice(0, patch.indexOf('\n') + 1) : patch, summary },
    });
  }
  return files;
}

/** A file that became a link is printed as a deletion and an addition, under the same first line. */
function splitPatches(text: string): string[] {
  const patches: string[] = [];
  for (const part of text.split(/(?<=\n)(?=diff --git )/)) {
    const again = patches.at(-1)?.startsWith(part.slice(0, part.indexOf('\n') + 1));
    patches.push(again ? `${patches.pop()}${part}` : part);
  }
  return patches;
}

async function describeUnread(file: string): Promise<string> {
  const size = (await lstat(file).catch(() => undefined))?.size;
  if (size === undefined) return 'binary or huge file';
  return `${size > MAX_DIFFED_FILE_BYTES ? 'huge' : 'binary'} file, ${formatBytes(size)}`;
}

function describeUnshown(patch: string, limit: number): string | null {
  if (!patch) return `not shown: the diff is over ${formatBytes(MAX_DIFF_BYTES)}`;
  const bytes = Buffer.byteLength(patch);
  return bytes > limit ? `huge change, ${formatBytes(bytes)}` : null;
}

function formatBytes(bytes: number): string {
  if (bytes < KIB) return `${bytes} bytes`;
  return bytes < MIB ? `${Math.round(bytes / KIB)} KiB` : `${(bytes / MIB).toFixed(1)} MiB`;
}
