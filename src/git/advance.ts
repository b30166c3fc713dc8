// Moves the person's own checkout to the result of a merge, wholly or not at all. Git runs on by itself
// if the broker ends, and what a git that failed or was killed has written is taken back.
import { once } from 'node:events';
import { readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { AgentsError, messageOf } from '../protocol/errors';
import { WORKTREE_TIMEOUT_MS } from '../protocol/limits';
import { endProcessGroups } from '../system/process-group';
import { identify, isAlive, ProcessIdentity } from '../system/process-identity';
import { pollUntil } from '../system/wait';
import { gitFailure, type Git } from './git';
import { listed, statOf, terminated, touching } from './names';
import { commitOf, locateOrFail } from './repository';
import {
  differences,
  isAbsent,
  namesOf,
  revertedTree,
  stage,
  uncommittedIn,
  withIndexCopy,
  withScratchFolder,
} from './trees';

/** "$@" is git. */
const MERGE = '"$@" merge --quiet --no-autostash --no-overwrite-ignore';
const SCRIPTS = {
  forward: `${MERGE} --no-squash --ff-only "$commit"`,
  merge: `${MERGE} --no-squash --commit --no-edit -m "$text" "$commit" || { "$@" merge --abort 2>/dev/null; exit 1; }`,
  squash: `${MERGE} --squash --ff --no-verify-signatures "$commit" >/dev/null || exit; "$@" commit --quiet -m "$text" || { "$@" reset --quiet --merge; exit 1; }`,
};
/**
 * Its output goes to a file, since a pipe would break when the broker ends, and end git at its next
 * word. It waits for a line, so that nothing happens before the journal has its pid.
 */
const START = 'exec >"$1" 2>&1; commit=$2 text=$3; shift 3; read _ || exit';
const CHECK_INTERVAL_MS = 100;

/** A merge that has begun to change a checkout. */
export const Advance = z.object({
  checkout: z.string(),
  from: z.string(),
  tree: z.string(),
  process: ProcessIdentity.optional(),
  startedAt: z.number(),
  guarded: z.boolean().optional(),
});
export type Advance = z.infer<typeof Advance>;

/** Stores the advance that is under way, or that there is none. */
export type Journal = (advance: Advance | undefined) => Promise<void>;

interface Move {
  how: keyof typeof SCRIPTS;
  from: string;
  commit: string;
  /** The files that it will leave, and the message of a new commit. */
  tree: string;
  text: string;
}

export async function advanceCheckout(git: Git, move: Move, journal: Journal): Promise<void> {
  await checkNothingInTheWay(git, move);
  const { how, from, commit, tree, text } = move;
  const advance = { checkout: git.folder, from, tree, guarded: git.context.guarded };
  await withScratchFolder(git, async (folder) => {
    const output = join(folder, 'output');
    const script = ['/bin/sh', '-c', `${START}; ${SCRIPTS[how]}`, 'sh', output, commit, text];
    const child = await git.start([...script, ...(await git.command())]);
    const exited = once(child, 'exit') as Promise<[number | null]>;
    const { pid = 0 } = child;
    await journal({ ...advance, process: identify(pid), startedAt: Date.now() })
      .then(() => child.stdin.write('\n'))
      .finally(() => child.stdin.end());
    const timer = setTimeout(() => void endProcessGroups([pid]), WORKTREE_TIMEOUT_MS);
    const [code] = await exited.finally(() => clearTimeout(timer));
    if (code === 0) return journal(undefined);
    const said = await readFile(output, 'utf8');
    const stdout = Buffer.from(
      said.replace(/^Not committing merge.*/m, 'A hook refused the merge.'),
    );
    const { message } = gitFailure({ code, stdout, stderr: '', cut: false });
    const outcome = await takeBack(git, move).then(
      () => 'Nothing was merged.',
      (error: unknown) =>
        `See "git status" in ${git.folder}, which was not put back: ${messageOf(error)}`,
    );
    await journal(undefined);
    throw new AgentsError('failed', message, outcome);
  });
}

/** For the broker after the one that began it. */
export async function recoverAdvance(git: Git, advance: Advance): Promise<void> {
  const { process, from, startedAt } = advance;
  const ended = () => !process || !isAlive(process);
  if (!(await pollUntil(ended, WORKTREE_TIMEOUT_MS, CHECK_INTERVAL_MS)))
    await endProcessGroups([process?.pid ?? 0]);
  if ((await commitOf(git, 'HEAD')) !== from) return;
  // Git leaves its lock behind if it is killed. One from any other time is somebody else's.
  const lock = join(locateOrFail(git.folder).gitFolder, 'index.lock');
  const age = ((await stat(lock).catch(() => undefined))?.mtimeMs ?? Infinity) - startedAt;
  if (age > -CHECK_INTERVAL_MS && age < WORKTREE_TIMEOUT_MS) await rm(lock, { force: true });
  await takeBack(git, advance);
}

/** Git checks most of this too, but `takeBack` relies on it, and a true merge overwrites ignored files. */
async function checkNothingInTheWay(git: Git, { from, tree }: Move): Promise<void> {
  const changes = await differences(git, from, tree);
  const files = changes.filter(({ to }) => !to.startsWith('160000'));
  const inTheWay = new Set(namesOf(await uncommittedIn(git)).filter(touching(namesOf(files))));
  for (const { name } of files.filter((change) => isAbsent(change.from))) {
    const stats = await statOf(git.folder, name);
    // Where names ignore case, a renamed file is found under its new name too.
    const renamed = () =>
      files.some((other) => other.name !== name && sameLetters(other.name, name));
    if (stats && !stats.isDirectory() && !renamed()) inTheWay.add(name);
  }
  if (inTheWay.size === 0) return;
  const cause = `your changes to ${listed([...inTheWay])} in ${git.folder} would be overwritten; nothing was merged`;
  throw new AgentsError('failed', cause, 'Commit or stash them, then try again.');
}

const sameLetters = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

/** Restores the files that are as the merge makes them, missing or empty. Any other is the person's edit. */
async function takeBack(git: Git, { from, tree }: Pick<Move, 'from' | 'tree'>): Promise<void> {
  if ((await commitOf(git, 'HEAD')) !== from) return;
  const merged = new Map((await differences(git, from, tree)).map(({ name, to }) => [name, to]));
  const touched = (await uncommittedIn(git)).filter(({ name }) => merged.has(name));
  if (touched.length === 0) return;
  const empty = await git.run(['hash-object', '--stdin']);
  await withIndexCopy(git, async (scratch) => {
    await stage(scratch, touched);
    const present = await scratch.run(['write-tree']);
    const written = (await differences(git, from, present)).filter(
      ({ name, to }) =>
        merged.has(name) && (to === merged.get(name) || isAbsent(to) || to.endsWith(empty)),
    );
    const before = await revertedTree(git, present, written);
    await scratch.run(['read-tree', '-m', '-u', '--no-recurse-submodules', present, before]);
  });
  const reset = ['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul'];
  await git.run(['--literal-pathspecs', ...reset], { input: terminated(namesOf(touched)) });
  await git.run(['merge', '--quit']);
}
