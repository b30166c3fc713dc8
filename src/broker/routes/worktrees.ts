import { resolveFolder } from '../../config/folders';
import { originAt } from '../../git/create';
import { changedFiles, exactPatch, type Comparison } from '../../git/diff';
import { treeOfFiles, withScratchObjects } from '../../git/trees';
import type { AgentRef } from '../../protocol/agent';
import type { worktreeRoutes } from '../../protocol/routes/worktrees';
import type { Handlers } from './handlers';

export const worktreeHandlers: Handlers<typeof worktreeRoutes> = {
  async diff({ agent: ref, to, exact, patchBytes, callerEnv }, { broker, signal }) {
    const { workplaces } = broker;
    const open = async (which: AgentRef) => {
      const { worker, agent } = broker.worktrees.find(which);
      agent?.check('files');
      return { worker, git: await workplaces.checkout(worker, { env: callerEnv, signal }) };
    };
    const read = async (comparison: Comparison, base: string) => ({
      base,
      top: comparison.git.folder,
      files: await changedFiles(comparison, patchBytes),
      exact: exact ? (await exactPatch(comparison)).toString('base64') : undefined,
    });

    const one = await open(ref);
    if (!to)
      return workplaces.compare(one.git, one.worker, (files, { label }) => read(files, label));
    const other = await open(to);
    return withScratchObjects([one, other], async (shared) => {
      const range = [];
      for (const { git, worker } of [one, other])
        range.push(await treeOfFiles(shared(git), worker.worktree?.copy));
      return read({ git: shared(other.git), range }, `the files of ${one.worker.name}`);
    });
  },

  merge: (request, { broker }) => broker.merges.merge(request),

  keptWorktrees: (_request, { broker }) => broker.worktrees.kept(),

  getSetup({ cwd }, { broker }) {
    const origin = originAt(resolveFolder(cwd));
    const { file, setup: command } = origin;
    return command ? { file, command, approved: broker.workplaces.trust.isApproved(origin) } : null;
  },

  async approveSetup({ cwd, command }, { broker }) {
    await broker.workplaces.trust.approve(originAt(resolveFolder(cwd)), command);
    return {};
  },
};
