import { existsSync } from 'node:fs';
import * as z from 'zod';
import { Advance, recoverAdvance } from '../../git/advance';
import { mergeWorktree } from '../../git/merge';
import { followRenames } from '../../git/worktree';
import { AgentsError } from '../../protocol/errors';
import type { Request, Response } from '../../protocol/routes';
import { waitAtMost } from '../../system/wait';
import { logged } from '../log';
import type { Collection } from '../store/collection';
import type { Store } from '../store/store';
import type { Workplaces } from './workplaces';
import type { Worktrees } from './worktrees';

/** Within the time that `broker stop` waits. A merge that takes longer ends by itself. */
const STOP_WAIT_MS = 20_000;

const Pending = Advance.extend({ repository: z.string() });

/** Merges, one at a time in each repository, with a journal of the one that is changing a checkout. */
export class Merges {
  private readonly journal: Collection<z.infer<typeof Pending>>;

  constructor(
    store: Store,
    private readonly workplaces: Workplaces,
    private readonly worktrees: Worktrees,
  ) {
    this.journal = store.collection('merges', Pending);
  }

  /** Sees the merges that the last broker began to their end, one way or the other. */
  recover(): void {
    for (const [id, pending] of this.journal.load()) {
      const { checkout: cwd, guarded, repository } = pending;
      const recovered = this.worktrees.changes.run(repository, async () => {
        const git = await this.workplaces.git({ id, name: '', cwd, guarded }, cwd);
        if (existsSync(cwd))
          await recoverAdvance(git, pending).catch(logged('taking a merge back'));
        await this.journal.remove(id);
      });
      recovered.catch(logged('forgetting a merge'));
    }
  }

  stop(): Promise<void> {
    return waitAtMost(this.worktrees.changes.settled(), STOP_WAIT_MS);
  }

  merge({ agent: ref, commit, squash, callerEnv }: Request<'merge'>): Promise<Response<'merge'>> {
    const { id, name, worktree: { repository } = {} } = this.worktrees.find(ref).worker;
    if (!repository) {
      const hint = 'An agent gets one from "agents spawn --worktree".';
      throw new AgentsError('failed', `${name} has no worktree`, hint);
    }
    return this.worktrees.changes.run(repository, async () => {
      const { worker, agent } = this.worktrees.find(ref);
      if (worker.id !== id || !worker.worktree)
        throw new AgentsError('conflict', `${name} was removed meanwhile`);
      const isBusy = agent?.status === 'working' || agent?.status === 'blocked';
      const git = await this.workplaces.checkout(worker, { env: callerEnv });
      const worktree = await followRenames(git, worker.worktree);
      const { squashed, ...merged } = await mergeWorktree(git, worktree, {
        ...{ message: commit, squash },
        journal: (advance) =>
          advance ? this.journal.propose(id, { ...advance, repository }) : this.journal.remove(id),
      });
      if (squashed) await this.worktrees.update(id, { ...worktree, squashed });
      const warning = `${name} is still working, so what was merged may be unfinished`;
      return isBusy ? { ...merged, warning } : merged;
    });
  }
}
