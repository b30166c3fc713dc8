import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { Home } from '../../config/home';
import { AgentsError, messageOf } from '../../protocol/errors';
import type { Response } from '../../protocol/routes';
import type { Environment } from '../../protocol/routes/agents';
import type { Agent } from '../agent';
import type { AgentRecord } from '../agent-record';
import { logged } from '../log';
import { paneEnvironment } from '../pty/pane-environment';
import type { Registry } from '../registry';
import type { Collection } from '../store/collection';
import type { Store } from '../store/store';
import { copyFiles } from '../../git/copies';
import { addWorktree, discardWorktree, planWorktree } from '../../git/create';
import { mergeWorktree } from '../../git/merge';
import { projectOf, type Project } from '../../git/project';
import { releaseWorktree } from '../../git/release';
import { runSetup } from './setup';
import type { Worktree } from '../../git/worktree';

const Approval = z.object({ repository: z.string(), command: z.string() });
type Approval = z.infer<typeof Approval>;

const keyOf = (repository: string) => createHash('sha256').update(repository).digest('hex');

/** The worktrees of this broker's agents, from their making to their removal. */
export class Worktrees {
  private readonly stored: Collection<Approval>;
  private readonly approvals: Map<string, Approval>;
  /** The last change to each repository that has one under way. Git fails, and does not wait, at a lock. */
  private readonly changes = new Map<string, Promise<unknown>>();

  constructor(private readonly broker: { home: Home; store: Store; registry: Registry }) {
    this.stored = broker.store.collection('approvals', Approval);
    this.approvals = this.stored.load();
  }

  isApproved({ repository, setup }: Project): boolean {
    return this.approvals.get(keyOf(repository))?.command === setup;
  }

  async approve({ repository }: Project, command: string): Promise<void> {
    await this.stored.propose(keyOf(repository), { repository, command });
    this.approvals.set(keyOf(repository), { repository, command });
  }

  /** Makes and prepares a worktree, and starts the agent in it. If any step fails, none is left. */
  async start(
    record: AgentRecord,
    callerEnv: Environment,
    signal: AbortSignal | undefined,
    launch: (record: AgentRecord) => Promise<Agent>,
  ): Promise<Agent> {
    const { home } = this.broker;
    const project = await projectOf(record.cwd);
    const { repository, setup, subfolder } = project;
    let planned: Worktree | undefined;
    try {
      const worktree = await this.inTurn(repository, async () => {
        planned = await planWorktree(join(home.state, 'worktrees'), project, record.name);
        await addWorktree(planned, signal);
        return planned;
      });
      await copyFiles(worktree);
      const skipped = setup && !this.isApproved(project);
      if (setup && !skipped)
        await runSetup(setup, worktree.path, paneEnvironment(callerEnv, record, home), signal);
      const cwd = join(worktree.path, subfolder);
      await mkdir(cwd, { recursive: true });
      const agent = await launch({ ...record, cwd, worktree });
      if (skipped) agent.notice ??= 'set-up skipped: not approved';
      agent.changed();
      return agent;
    } catch (error) {
      await this.inTurn(repository, async () => planned && discardWorktree(planned)).catch(
        logged('discarding a worktree'),
      );
      throw error;
    }
  }

  merge({ address, record: { worktree } }: Agent, message?: string): Promise<Response<'merge'>> {
    if (worktree) return this.inTurn(worktree.repository, () => mergeWorktree(worktree, message));
    throw new AgentsError(
      'failed',
      `${address} has no worktree`,
      'An agent gets one from "agents spawn --worktree".',
    );
  }

  /** For an agent that has been removed. Says what was kept and why. When in doubt, all is kept. */
  async release({ worktree }: AgentRecord): Promise<string | null> {
    if (!worktree) return null;
    const { path, branch, repository } = worktree;
    const reason = await this.inTurn(repository, async () => {
      const guest = this.broker.registry
        .all()
        .find(({ record }) => `${record.cwd}/`.startsWith(`${path}/`));
      return guest ? `${guest.address} works in it` : releaseWorktree(worktree).catch(messageOf);
    });
    if (!reason) return null;
    const kept = existsSync(path)
      ? `the worktree ${path} (branch ${branch})`
      : `the branch ${branch}`;
    return `kept ${kept}: ${reason}`;
  }

  private inTurn<T>(repository: string, change: () => Promise<T>): Promise<T> {
    const result = (this.changes.get(repository) ?? Promise.resolve()).then(change);
    const forget = () =>
      void (this.changes.get(repository) === done && this.changes.delete(repository));
    const done: Promise<void> = result.then(forget, forget);
    this.changes.set(repository, done);
    return result;
  }
}
