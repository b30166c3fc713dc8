import { resolveFolder } from '../../config/folders';
import { originAt } from '../../git/create';
import { changedFiles, exactPatch, type Comparison } from '../../git/diff';
import { treeOfFiles, withScratchObjects } from '../../git/trees';
import type { AgentRef } from '../../protocol/agent';
import { AgentsError } from '../../protocol/errors';
import type { worktreeRoutes } from '../../protocol/routes/worktrees';
import type { Registry } from '../registry';
import { compareTurn, undoTurns } from '../worktrees/turn-review';
import type { Handlers } from './handlers';

function withFiles({ registry }: { registry: Registry }, ref: AgentRef) {
  const agent = registry.get(ref);
  agent.check('files');
  return agent;
}

export const worktreeHandlers: Handlers<typeof worktreeRoutes> = {
  async diff({ agent: ref, to, turn, exact, patchBytes, callerEnv }, { broker, signal }) {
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

    if (turn !== undefined) {
      if (to) throw new AgentsError('usage', 'the diff of a turn is of one agent');
      return compareTurn(
        broker.checkpoints,
        withFiles(broker, ref),
        turn,
        { signal },
        async (files, turn, note) => ({
          ...(await read(files, `the start of turn ${turn}`)),
          ...{ turn, note },
        }),
      );
    }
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

  async merge(request, { broker }) {
    const { agent } = broker.worktrees.find(request.agent);
    const merged = await broker.merges.merge(request);
    if (agent) await broker.changeWatch.refreshed(agent);
    return merged;
  },

  async checkpoints({ agent }, { broker }) {
    const turns = await broker.checkpoints.turnsOf(withFiles(broker, agent));
    return turns.map(({ turn, endedAt, undone = false, missed = null }) => ({
      ...{ turn, undone, missed },
      running: endedAt === undefined,
    }));
  },

  async undo({ agent: ref, turn, callerEnv: env }, { broker }) {
    const agent = withFiles(broker, ref);
    const undone = await undoTurns(broker.checkpoints, agent, turn ?? 'last', { env });
    await broker.changeWatch.refreshed(agent);
    return undone;
  },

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
