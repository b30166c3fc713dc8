// Reads what `git diff -z --raw --numstat --patch` prints: those three parts, each in the same order.
import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { AgentsError } from '../protocol/errors';
import {
  KIB,
  MAX_DIFF_BYTES,
  MAX_DIFFED_FILE_BYTES,
  MAX_PATCH_BYTES,
  MIB,
} from '../protocol/limits';
import type { ChangedFile } from '../protocol/routes/worktrees';
import type { GitResult } from './git';

const RAW = /:[^\0]* (?:([RC])\d*\0([^\0]*)|(\w)\d*)\0([^\0]*)\0/gy;
const NUMSTAT = /(\d+|-)\t(\d+|-)\t(?:\0[^\0]*\0)?[^\0]*\0/gy;
const STATUS: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

export async function parseDiff({ stdout, cut }: GitResult, top: string): Promise<ChangedFile[]> {
  const end = stdout.indexOf('\0\0');
  if (end < 0 && cut)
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
  if (cut) patches.pop();

  const files: ChangedFile[] = [];
  for (const [at, [, renamed, from = null, letter, path = '']] of names.entries()) {
    const [, added, removed] = counts[at] ?? [];
    const patch = patches[at] ?? '';
    const summary = added === '-' ? await describeUnread(join(top, path)) : describeUnshown(patch);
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

function describeUnshown(patch: string): string | null {
  if (!patch) return `not shown: the diff is over ${formatBytes(MAX_DIFF_BYTES)}`;
  const bytes = Buffer.byteLength(patch);
  return bytes > MAX_PATCH_BYTES ? `huge change, ${formatBytes(bytes)}` : null;
}

function formatBytes(bytes: number): string {
  if (bytes < KIB) return `${bytes} bytes`;
  return bytes < MIB ? `${Math.round(bytes / KIB)} KiB` : `${(bytes / MIB).toFixed(1)} MiB`;
}
