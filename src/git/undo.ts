import { chmod, lstat } from 'node:fs/promises';
import { AgentsError, codeOf, messageOf } from '../protocol/errors';
import { shellQuote } from '../protocol/shell-quote';
import type { CheckpointStore } from './checkpoints';
import { listed, pathOf, shown, statOf, touching } from './names';
import { commitOf } from './repository';
import {
  commitTree,
  differences,
  isAbsent,
  keepCommit,
  namesOf,
  revertedTree,
  treeOfFiles,
  type Difference,
} from './trees';

const SHORT = 12;

/** The time between two checkpoints. */
export interface Span {
  /** For errors: `turn 3`. */
  label: string;
  start: string;
  end: string;
  /** It was undone before, so a file that is no longer as it left it is no surprise. */
  undone?: boolean;
}

export interface Undone {
  files: string[];
  /** Changed in those spans, and left alone since a checkpoint lacks them. */
  unknown: string[];
  /** A commit in the real repository with the files as they were, and the command that brings them back. */
  saved: string | null;
  restore: string | null;
}

/** Puts back what changed during the spans, which are oldest first, and nothing that changed between them. */
export async function undoSpans(store: CheckpointStore, spans: Span[]): Promise<Undone> {
  const { git, real } = store;
  const present = (await store.take()).commit;
  const unknown = new Set<string>();
  let tree = present;
  for (const { label, start, end, undone } of spans.toReversed()) {
    const changes = await store.changes(start, end);
    const isEdited = touching(namesOf(await differences(git, end, tree)));
    const edited = namesOf(changes.known).filter(isEdited);
    if (edited.length > 0 && !undone) throw changedSince(edited, label);
    for (const name of changes.unknown) unknown.add(name);
    const intact = changes.known.filter(({ name }) => !isEdited(name));
    tree = await revertedTree(git, tree, intact);
  }
  const changes = await differences(git, present, tree);
  const names = namesOf(changes);
  const result = { files: names.map(shown), unknown: [...unknown], saved: null, restore: null };
  if (changes.length === 0) return result;
  await checkRestorable(store, present, changes);

  const save = async (message: string, parent: string | undefined) =>
    commitTree(real, await treeOfFiles(real, [], names), [parent], { message, dated: true });
  const labels = spans.map(({ label }) => label).join(', ');
  const saved = await save(`The files before ${labels} was undone`, await commitOf(real, 'HEAD'));
  const ref = `undone/${saved.slice(0, SHORT)}`;
  await keepCommit(real, ref, saved);
  await replaceFiles(store, present, tree, changes).catch((error: unknown) => {
    const hint = `The files as they were are in the commit ${saved.slice(0, SHORT)}.`;
    throw new AgentsError('failed', `the undo failed: ${messageOf(error)}`, hint);
  });
  const after = await save(`Undo ${labels}`, saved);
  await keepCommit(real, ref, after);
  const there = `git -C ${shellQuote(real.folder)}`;
  const range = [saved, after].map((commit) => commit.slice(0, SHORT)).join(' ');
  const restore = `${there} diff-tree -R -p --binary ${range} | ${there} apply --whitespace=nowarn`;
  return { ...result, saved, restore };
}

function changedSince(names: string[], label: string): AgentsError {
  const have = names.length === 1 ? 'has' : 'have';
  return new AgentsError(
    'conflict',
    `${listed(names)} ${have} been changed since ${label}; nothing was undone`,
  );
}

/** Git would overwrite an ignored file, and would stop halfway at content that is gone. */
async function checkRestorable(store: CheckpointStore, present: string, changes: Difference[]) {
  const { ignored, skipped } = await store.omissionsOf(present);
  const isNearOmitted = touching([...ignored, ...skipped.map(([name]) => name)]);
  for (const { name } of changes.filter(
    ({ name, from }) => isAbsent(from) && isNearOmitted(name),
  )) {
    const free = await lstat(pathOf(store.git.folder, name)).then(
      () => false,
      (error: unknown) => codeOf(error) === 'ENOENT',
    );
    if (!free) throw changedSince([name], 'it was deleted');
  }
  const wanted = changes.filter(({ to }) => !isAbsent(to));
  const input = wanted.map(({ to }) => `${to.split(' ')[1]}\n`).join('');
  const found = (await store.git.run(['cat-file', '--batch-check'], { input })).split('\n');
  const lost = namesOf(wanted.filter((_, at) => found[at]?.endsWith(' missing')));
  if (lost.length > 0)
    throw new AgentsError(
      'failed',
      `git no longer has the earlier ${listed(lost)}; nothing was undone`,
    );
}

/** Git knows only whether a file is executable, so a private file would come back readable by all. */
async function replaceFiles(
  store: CheckpointStore,
  from: string,
  to: string,
  changes: Difference[],
) {
  const top = store.git.folder;
  const modes = new Map<string, number>();
  for (const change of changes.filter((each) => each.to.startsWith('100'))) {
    const stats = await statOf(top, change.name);
    if (!stats?.isFile()) continue;
    const plain = stats.mode & 0o7666;
    const flipped = change.to.startsWith('100755') ? plain | ((plain & 0o444) >> 2) : plain;
    modes.set(change.name, change.from.startsWith(change.to.slice(0, 6)) ? stats.mode : flipped);
  }
  await store.git.run(['read-tree', '-m', '-u', '--no-recurse-submodules', from, to]);
  for (const [name, mode] of modes) await chmod(pathOf(top, name), mode);
}
