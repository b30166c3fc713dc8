import { resolveFolder } from '../../config/folders';
import { LOCAL_HOST } from '../../protocol/address';
import { AgentsError } from '../../protocol/errors';
import type { worktreeRoutes } from '../../protocol/routes/worktrees';
import { diffOf } from '../../git/diff';
import { projectOf } from '../../git/project';
import type { Handlers } from './handlers';

export const worktreeHandlers: Handlers<typeof worktreeRoutes> = {
  diff(request, { broker, signal }) {
    const { record, address } = broker.registry.get(request.agent);
    if (record.host === LOCAL_HOST) return diffOf(record, broker.home.runtime, signal);
    throw new AgentsError(
      'unsupported',
      `${address} is an Agent Relay worker, whose files cannot be read`,
    );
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
