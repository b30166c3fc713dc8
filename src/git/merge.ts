import { AgentsError } from '../protocol/errors';
import type { Response } from '../protocol/routes';
import { counted } from '../protocol/text';
import { fieldsOf, git, gitFailure, tryGit } from './git';
import { checkoutsOf, countCommits, currentBranch, tipOf } from './repository';
import { commitEverything, countUncommitted } from './uncommitted';
import type { Worktree } from './worktree';

/** Git's exit codes for a merge with conflicts, and for an option that it does not have. */
const CONFLICTS = 1;
const BAD_USAGE = 129;
const MAX_FILES_NAMED = 10;

/** Brings the branch that the worktree is on into its base. The base changes in one step, or not at all. */
export async function mergeWorktree(
  worktree: Worktree,
  message?: string,
): Promise<Response<'merge'>> {
  const { path, base } = worktree;
  const branch = await currentBranch(path);
  if (!branch)
    throw new AgentsError(
      'failed',
      `${path} is on no branch`,
      'Finish its rebase, or check one out.',
    );
  const ours = await tipOf(path, base);
  if (base === null || !ours) {
    const cause = base
      ? `the base branch ${base} no longer exists`
      : `${branch} has no base branch`;
    throw new AgentsError('failed', cause, `Merge it where you want it: git merge ${branch}`);
  }
  if (message && (await countUncommitted(worktree)) > 0) await commitEverything(worktree, message);

  const theirs = await git(path, ['rev-parse', 'HEAD']);
  const commits = await countCommits(path, [theirs], [ours]);
  const uncommitted = await countUncommitted(worktree);
  if (commits === 0 && uncommitted > 0) {
    const cause = `${branch} has no commits to merge, only ${counted(uncommitted, 'uncommitted file')}`;
    throw new AgentsError('failed', cause, 'Commit and merge them with --commit MESSAGE.');
  }
  if (commits > 0) {
    const diverged = (await countCommits(path, [ours], [theirs])) > 0;
    const merged = diverged ? await mergeCommit(path, { ours, theirs }, branch, base) : theirs;
    await advance(path, base, ours, merged);
  }
  return { branch, base, commits, uncommitted };
}

/** Merges in the object store alone, so that a conflict touches no file, index or branch. */
async function mergeCommit(
  folder: string,
  { ours, theirs }: { ours: string; theirs: string },
  branch: string,
  base: string,
): Promise<string> {
  const flags = ['--write-tree', '--name-only', '--no-messages', '-z'];
  const result = await tryGit(folder, ['merge-tree', ...flags, ours, theirs]);
  const [tree, ...conflicts] = fieldsOf(result.stdout);
  if (result.code === CONFLICTS && tree) {
    const more = conflicts.length > MAX_FILES_NAMED ? ['...'] : [];
    const files = [...conflicts.slice(0, MAX_FILES_NAMED), ...more].join(', ');
    throw new AgentsError(
      'conflict',
      `${branch} conflicts with ${base} in ${files}; nothing was merged`,
      `Ask the agent to merge ${base} into its branch, then try again.`,
    );
  }
  if (result.code === BAD_USAGE) {
    const cause = `${base} has moved on, and merging into it needs git 2.38 or later`;
    throw new AgentsError('unsupported', cause, `Merge it yourself: git merge ${branch}`);
  }
  if (result.code !== 0 || !tree) throw gitFailure(result);
  const title = `Merge branch '${branch}' into ${base}`;
  return git(folder, ['commit-tree', tree, '-p', ours, '-p', theirs, '-m', title]);
}

/** Where the base is checked out its files follow, unless that would overwrite somebody's changes. */
async function advance(folder: string, base: string, from: string, to: string): Promise<void> {
  const checkout = (await checkoutsOf(folder)).find(({ branch }) => branch === base);
  const forward = [
    'merge',
    '--quiet',
    '--ff-only',
    '--no-squash',
    '--no-autostash',
    '--no-overwrite-ignore',
    to,
  ];
  if (checkout) await git(checkout.path, forward);
  else await git(folder, ['update-ref', '-m', 'agents merge', `refs/heads/${base}`, to, from]);
}
