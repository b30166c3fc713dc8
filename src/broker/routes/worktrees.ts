import { resolveFolder } from '../../config/folders';
import type { worktreeRoutes } from '../../protocol/routes/worktrees';
import { diffOf } from '../../git/diff';
import { projectOf } from '../../git/project';
import type { Handlers } from './handlers';

export const worktreeHandlers: Handlers<typeof worktreeRoutes> = {
  diff(request, { broker, signal }) {
    const agent = broker.registry.get(request.agent);
    agent.check('files');
    return diffOf(agent.record, broker.home.runtime, signal);
  },

  merge: ({ agent, commit }, { broker }) =>
    broker.worktrees.merge(broker.registry.get(agent), commit),

  async getSetup({ cwd }, { broker }) {
    const project = await projectOf(resolveFolder(cwd));
    const { file, setup } = project;
    return setup ? { file, command: setup, approved: broker.worktrees.isApproved(project) } : null;
  },

  async approveSetup({ cwd, command }, { broker }) {
    await broker.worktrees.approve(await projectOf(resolveFolder(cwd)), command);
    return {};
  },
};
