// The end of a worktree. Every `git` here is in the repository's own folder.
import { existsSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { AgentsError } from '../protocol/errors';
import { counted } from '../protocol/text';
import { changedCopies } from './copies';
import type { Git } from './git';
import { shown } from './names';
import { commitOf, countCommits, locate, operationIn, submodulesOf, tipOf } from './repository';
import { commitTree, isNested, keepCommit, treeOfFiles, uncommittedIn } from './trees';
import { squashedTip, type Worktree } from './worktree';

/** What deleting the worktree and its branch would lose, in words. Nothing if it is safe. */
export async function workIn(git: Git, worktree: Worktree): Promise<string | undefined> {
  const { path, branch, base, startCommit, borrowed, source, copy } = worktree;
  const inside = checkoutAt(git, path);
  const [tip, baseTip] = [await tipOf(git, branch), await tipOf(git, base)];
  // The agent may have left its branch, and committed elsewhere.
  const tips = [tip, inside && (await commitOf(inside, 'HEAD'))];
  const safe = [startCommit, baseTip, await squashedTip(git, worktree, baseTip)];
  const unmerged = await countCommits(git, tips, [...safe, borrowed ? tip : undefined]);
  const work = [unmerged > 0 && counted(unmerged, 'unmerged commit')];
  if (inside) {
    const uncommitted = (await uncommittedIn(inside, copy)).length;
    const [changed] = await changedCopies(inside, source, copy);
    const operation = await operationIn(inside);
    work.push(
      uncommitted > 0 && counted(uncommitted, 'uncommitted file'),
      changed !== undefined && `its own version of ${shown(changed)}`,
      operation !== undefined && `an unfinished ${operation}`,
      ...(await workInSubmodules(inside, source)),
    );
  }
  return work.some(Boolean) ? `it has ${work.filter(Boolean).join(' and ')}` : undefined;
}

/** Nothing if the folder has been deleted by hand. */
function checkoutAt(git: Git, path: string): Git | undefined {
  if (!existsSync(path)) return undefined;
  if (locate(path)?.top === path) return git.in(path);
  throw new AgentsError('failed', `git no longer knows ${path} as a worktree`);
}

/** A submodule's repository is deleted with the worktree, and no commit of the outer one holds its files. */
async function workInSubmodules(git: Git, source: string): Promise<string[]> {
  const work: string[] = [];
  for (const path of await submodulesOf(git)) {
    const [own, twin] = [git.in(join(git.folder, path)), git.in(join(source, path))];
    const tips = ['--ignore-missing', 'HEAD', 'refs/stash', '--branches', '--not', '--remotes'];
    const input = await own.bytes(['rev-list', ...tips, '--']);
    const known = existsSync(twin.folder)
      ? await twin.run(['cat-file', '--batch-check'], { input })
      : input.toString().replaceAll('\n', ' missing\n');
    if (known.includes(' missing')) work.push(`unpushed commits in the submodule ${path}`);
    if ((await uncommittedIn(own)).length > 0)
      work.push(`uncommitted files in the submodule ${path}`);
    work.push(...(await workInSubmodules(own, twin.folder)));
  }
  return work;
}

/** Fails if the worktree holds work that `saveWork` could not put in a commit. */
export async function checkSavable(git: Git, { path, source, copy }: Worktree): Promise<void> {
  const inside = checkoutAt(git, path);
  if (!inside) return;
  const nested = (await uncommittedIn(inside, copy)).filter(isNested);
  const [work] = [
    ...nested.map(({ name }) => `a repository of its own in ${shown(name)}`),
    ...(await workInSubmodules(inside, source)),
  ];
  if (!work) return;
  const cause = `${path} has ${work}, which no commit of ours can save`;
  throw new AgentsError('conflict', cause, 'Move or delete that first.');
}

/** Gives one commit that has the worktree's files, with all its commits behind it. No branch moves. */
export async function saveWork(git: Git, worktree: Worktree): Promise<string | undefined> {
  const { path, branch, source, copy } = worktree;
  await checkSavable(git, worktree);
  const inside = checkoutAt(git, path);
  let commit = await tipOf(git, branch);
  if (inside) {
    const tree = await treeOfFiles(inside, copy, await changedCopies(inside, source, copy));
    const message = `The files of ${branch} when its worktree was discarded`;
    const parents = [await commitOf(inside, 'HEAD'), commit];
    commit = await commitTree(git, tree, parents, { message, dated: true });
  }
  if (commit) await keepCommit(git, `discarded/${commit.slice(0, 12)}`, commit);
  return commit;
}

/** Deletes the folder, whatever is in it, and the branch if we made it. */
export async function deleteWorktree(git: Git, { path, branch, base, borrowed }: Worktree) {
  // Git would refuse any worktree that has a submodule. One `--force` still respects a lock.
  const remove = ['worktree', 'remove', '--force', path];
  await (existsSync(path) ? git.run(remove) : git.attempt(remove));
  if (!borrowed && branch !== base) await git.attempt(['branch', '-D', '--', branch]);
  // The repository's other worktrees may be in it.
  await rmdir(dirname(path)).catch(() => {});
}
