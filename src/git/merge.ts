import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AgentsError } from '../protocol/errors';
import { counted } from '../protocol/text';
import { advanceCheckout, type Journal } from './advance';
import type { Git } from './git';
import { listed } from './names';
import {
  checkoutOf,
  commitOf,
  countCommits,
  currentBranch,
  locateOrFail,
  operationIn,
  operationOn,
  submodulesOf,
  tipOf,
} from './repository';
import {
  commitTree,
  isNested,
  mergeTrees,
  namesOf,
  stage,
  uncommittedIn,
  withEmptyIndex,
} from './trees';
import { squashedTip, tipForMerging, type Worktree } from './worktree';

const FINISH = 'Finish or abort it, then try again.';
const UNMERGED = /U|AA|DD/;
const CONFLICT_MARKER = '^(<{7}|>{7}) ';

export interface MergeOptions {
  /** With it, what is uncommitted is first committed. It is also the message of a squash. */
  message?: string;
  squash?: boolean;
  journal: Journal;
}

export interface Merged extends Pick<Worktree, 'squashed'> {
  branch: string;
  base: string;
  commits: number;
  uncommitted: number;
}

/** Brings the branch that the worktree is on into its base. The base changes wholly, or not at all. */
export async function mergeWorktree(
  git: Git,
  worktree: Worktree,
  { message, squash = false, journal }: MergeOptions,
): Promise<Merged> {
  const branch = await finishedBranch(git, message !== undefined);
  const { base, ours, folder } = await freeBase(git, worktree, branch);
  if (message) await commitEverything(git, worktree.copy, message);

  const theirs = await git.run(['rev-parse', 'HEAD']);
  const merged = [ours, await squashedTip(git, worktree, ours)];
  const commits = await countCommits(git, [theirs], merged);
  const uncommitted = (await uncommittedIn(git, worktree.copy)).length;
  const result = { branch, base, commits, uncommitted };
  if (commits === 0 && uncommitted > 0) {
    const cause = `${branch} has no commits to merge, only ${counted(uncommitted, 'uncommitted file')}`;
    throw new AgentsError('failed', cause, 'Commit and merge them with --commit MESSAGE.');
  }
  if (commits === 0) return result;

  const there = folder ? git.in(folder) : git;
  const diverged = (await countCommits(git, [ours], [theirs])) > 0;
  const { tree, clean, conflicts } = diverged
    ? await mergeTrees(there, squash ? await tipForMerging(git, worktree, ours) : ours, theirs)
    : { tree: await git.run(['rev-parse', 'HEAD^{tree}']), clean: true, conflicts: [] };
  if (!clean) {
    throw new AgentsError(
      'conflict',
      `${branch} conflicts with ${base} in ${listed(conflicts) || 'a renamed folder'}; nothing was merged`,
      `Ask the agent to merge ${base} into its branch, then try again.`,
    );
  }
  await shareSubmodules(git, folder ?? worktree.source);
  const text = squash
    ? (message ?? (await squashMessage(git, branch, theirs, merged)))
    : `Merge branch '${branch}' into ${base}`;
  const plan = { base, ours, theirs, tree, text, squash, commits: squash || diverged };
  if (!squash || tree !== (await git.run(['rev-parse', `${ours}^{tree}`])))
    await moveBase(there, Boolean(folder), plan, journal);
  const commit = (await tipOf(git, base)) ?? ours;
  return squash ? { ...result, squashed: { tip: theirs, commit } } : result;
}

/** The worktree's branch, unless git is in the middle of something there. */
async function finishedBranch(git: Git, committing: boolean): Promise<string> {
  const operation = await operationIn(git);
  const unmerged = (await uncommittedIn(git)).filter(({ state }) => UNMERGED.test(state));
  const unresolved = unmerged.length > 0 ? namesOf(unmerged) : await withMarkers(git, operation);
  if (unresolved.length > 0) {
    const cause = `${git.folder} has unresolved conflicts in ${listed(unresolved)}; nothing was merged`;
    throw new AgentsError('conflict', cause, 'Resolve them and "git add" them, then try again.');
  }
  // A commit is all that a merge without conflicts still needs.
  if (operation && !(operation === 'merge' && committing))
    throw new AgentsError('failed', `a ${operation} is unfinished in ${git.folder}`, FINISH);
  const branch = await currentBranch(git);
  if (branch) return branch;
  throw new AgentsError('failed', `${git.folder} is on no branch`, 'Check one out.');
}

/** The files of an unfinished merge that were marked as resolved, with markers that neither side had. */
async function withMarkers(git: Git, operation: string | undefined): Promise<string[]> {
  if (operation !== 'merge') return [];
  const flags = ['--name-only', '-z', '--no-textconv', '--no-renames', '--diff-filter=AM'];
  const since = (side: string) =>
    git.fields(['diff', ...flags, `-G${CONFLICT_MARKER}`, side, '--']);
  const theirs = new Set(await since('MERGE_HEAD'));
  return (await since('HEAD')).filter((name) => theirs.has(name));
}

async function freeBase(git: Git, { base, source }: Worktree, branch: string) {
  const ours = await tipOf(git, base);
  if (base === null || !ours) {
    const cause = base
      ? `the base branch ${base} no longer exists`
      : `${branch} has no base branch`;
    throw new AgentsError('failed', cause, `Merge it where you want it: git merge ${branch}`);
  }
  const folder = await checkoutOf(git, base, source);
  const operation =
    (folder && (await operationIn(git.in(folder)))) ?? operationOn(locateOrFail(git.folder), base);
  if (!operation) return { base, ours, folder };
  const cause = `a ${operation} of ${base} is unfinished; nothing was merged`;
  throw new AgentsError('failed', cause, FINISH);
}

async function commitEverything(git: Git, copy: string[], message: string): Promise<void> {
  await checkSubmodules(git);
  const files = (await uncommittedIn(git, copy)).filter((file) => !isNested(file));
  await stage(git, files);
  const staged = await git.ask(['diff-index', '--cached', '--quiet', 'HEAD', '--']);
  if (staged === undefined || (await commitOf(git, 'MERGE_HEAD')))
    await git.run(['commit', '--quiet', '--file=-'], { input: message });
}

async function checkSubmodules(git: Git): Promise<void> {
  for (const path of await submodulesOf(git)) {
    const submodule = git.in(join(git.folder, path));
    await checkSubmodules(submodule);
    if ((await uncommittedIn(submodule)).length === 0) continue;
    const cause = `the submodule ${path} has uncommitted files; nothing was merged`;
    throw new AgentsError('failed', cause, `Commit them in ${submodule.folder} first.`);
  }
}

/** The base is about to name commits of its submodules that only the worktree's clones of them have. */
async function shareSubmodules(git: Git, top: string): Promise<void> {
  const filled = await submodulesOf(git.in(top));
  for (const path of (await submodulesOf(git)).filter((each) => filled.includes(each))) {
    const [from, to] = [git.in(join(git.folder, path)), git.in(join(top, path))];
    const commit = await commitOf(from, 'HEAD');
    if (!commit || (await commitOf(to, commit))) continue;
    const refspec = `HEAD:refs/agents/merged/${commit.slice(0, 12)}`;
    const fetch = [
      'fetch',
      '--quiet',
      '--no-tags',
      '--no-recurse-submodules',
      from.folder,
      refspec,
    ];
    await to.with({ GIT_ALLOW_PROTOCOL: 'file' }).run(fetch);
    await shareSubmodules(from, to.folder);
  }
}

async function squashMessage(git: Git, branch: string, tip: string, had: (string | undefined)[]) {
  const range = [tip, '--not', ...had.filter((commit) => commit !== undefined), '--'];
  const flags = ['-z', '--reverse', '--no-merges', '--no-show-signature', '--format=%B'];
  const messages = (await git.run(['log', ...flags, ...range])).split('\0').filter(Boolean);
  if (messages.length === 1) return messages.join();
  const subjects = messages.map((message) => `- ${message.split('\n', 1).join()}`);
  return [`Squash branch '${branch}'`, '', ...subjects].join('\n');
}

interface Plan {
  base: string;
  ours: string;
  theirs: string;
  /** The result, and its message. */
  tree: string;
  text: string;
  squash: boolean;
  /** Whether it takes a new commit, and not only a fast-forward. */
  commits: boolean;
}

/**
 * `git merge` itself does it where it can, so that hooks see the merged files. It cannot if the base
 * is not checked out, nor make a commit while the person has staged something.
 */
async function moveBase(git: Git, checkedOut: boolean, plan: Plan, journal: Journal) {
  const { base, ours, theirs, tree, text, squash } = plan;
  const staged = (await git.ask(['diff-index', '--cached', '--quiet', 'HEAD', '--'])) === undefined;
  const move = { from: ours, tree, text };
  if (checkedOut && !staged) {
    const commit = squash ? await commitTree(git, tree, [ours]) : theirs;
    return advanceCheckout(git, { ...move, commit, how: squash ? 'squash' : 'merge' }, journal);
  }
  const commit = plan.commits ? await commitAside(git, plan) : theirs;
  if (checkedOut) return advanceCheckout(git, { ...move, commit, how: 'forward' }, journal);
  await git.run(['update-ref', '-m', 'agents merge', `refs/heads/${base}`, commit, ours]);
}

/** Makes the commit with the hooks and the signature that git would. The hooks find it staged. */
function commitAside(git: Git, { ours, theirs, tree, text, squash }: Plan): Promise<string> {
  return withEmptyIndex(git, async (scratch, index) => {
    const file = `${index}-message`;
    const hook = (name: string, ...args: string[]) =>
      scratch.run(['hook', 'run', '--ignore-missing', name, '--', ...args]);
    await scratch.run(['read-tree', tree]);
    await writeFile(file, `${text.trimEnd()}\n`);
    await hook(squash ? 'pre-commit' : 'pre-merge-commit');
    await hook('prepare-commit-msg', file, squash ? 'message' : 'merge');
    await hook('commit-msg', file);
    const signs = (await git.ask(['config', '--type=bool', 'commit.gpgSign'])) === 'true';
    const flags = ['-p', ours, ...(squash ? [] : ['-p', theirs]), ...(signs ? ['-S'] : [])];
    return git.run(['commit-tree', ...flags, tree], { input: await readFile(file) });
  });
}
