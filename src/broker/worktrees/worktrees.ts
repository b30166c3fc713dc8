import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { Home } from '../../config/home';
import { addWorktree, discardWorktree, originAt, planWorktree } from '../../git/create';
import type { Git } from '../../git/git';
import { checkSavable, deleteWorktree, saveWork, workIn } from '../../git/release';
import { commitOf, locate } from '../../git/repository';
import { clearScratchFolders } from '../../git/trees';
import { followRenames, Worktree } from '../../git/worktree';
import type { AgentRef } from '../../protocol/agent';
import { AgentsError, messageOf } from '../../protocol/errors';
import type { Request, Response } from '../../protocol/routes';
import type { Environment } from '../../protocol/routes/agents';
import { LOCAL_HOST } from '../../protocol/address';
import { KeyedQueue } from '../../system/serial-queue';
import type { Agent } from '../agent';
import type { AgentRecord } from '../agent-record';
import { logged } from '../log';
import type { Logins } from '../login/logins';
import { paneEnvironment } from '../pty/pane-environment';
import type { Registry } from '../registry';
import type { Collection } from '../store/collection';
import type { Store } from '../store/store';
import { freePort } from './free-port';
import { runSetup } from './setup';
import { folderOf, isInside, type Caller, type Worker, type Workplaces } from './workplaces';

/** A worktree that no agent has. */
const Unowned = z.object({
  id: z.string(),
  name: z.string(),
  cwd: z.string(),
  guarded: z.boolean().optional(),
  worktree: Worktree,
  /** Why it outlasted its agent. Null while it is being made. */
  reason: z.string().nullable(),
});
type Unowned = z.infer<typeof Unowned>;

type Launch = (record: AgentRecord) => Promise<Agent>;

/** The worktrees of this broker's agents, from their making to their removal. */
export class Worktrees {
  /** By repository. Git fails, and does not wait, at a lock. */
  readonly changes = new KeyedQueue();
  private readonly stored: Collection<Unowned>;
  private readonly unowned: Map<string, Unowned>;
  private readonly starting = new Set<Promise<unknown>>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly broker: { home: Home; store: Store; registry: Registry; logins: Logins },
    private readonly workplaces: Workplaces,
  ) {
    this.stored = broker.store.collection('unowned-worktrees', Unowned);
    this.unowned = new Map(this.stored.load());
  }

  /** Once the agents are loaded: takes back the worktrees that the last broker was making. */
  recover(): void {
    clearScratchFolders(this.broker.home.runtime);
    for (const entry of this.unowned.values()) {
      if (this.broker.registry.find({ id: entry.id })) void this.forget(entry.id);
      else if (entry.reason === null) void this.discard(entry);
    }
  }

  async stop(): Promise<void> {
    this.stopping.abort(new AgentsError('unreachable', 'the broker is stopping'));
    await Promise.allSettled(this.starting);
  }

  /** Starts a new agent in its folder, or in a worktree of that. If any step fails, nothing is left. */
  async start(
    record: AgentRecord,
    request: Request<'spawn'>,
    signal: AbortSignal | undefined,
    launch: Launch,
  ): Promise<Agent> {
    const { trust } = this.workplaces;
    const env = request.callerEnv;
    const checked: Launch = async (placed) => {
      if (record.guarded && existsSync(placed.cwd))
        await trust.checkSettings(placed.cwd, record.kind);
      return launch(placed);
    };
    if (!record.guarded && existsSync(record.cwd))
      await trust.remember(record.cwd).catch(logged('noting a project'));
    if (!request.worktree) {
      const git =
        locate(record.cwd) && (await this.workplaces.git(record, record.cwd, env && { env }));
      // It is only for the diff, so it never keeps the agent from starting.
      const startCommit = git && (await commitOf(git, 'HEAD').catch(() => undefined));
      return checked({ ...record, startCommit });
    }
    const caller = {
      env: await this.broker.logins.environmentFor(env),
      signal: AbortSignal.any([this.stopping.signal, ...(signal ? [signal] : [])]),
    };
    const started = this.startInWorktree(record, request, caller, checked);
    this.starting.add(started);
    return started.finally(() => this.starting.delete(started));
  }

  /** The agent, or else the worktree that `rm` kept of one with that name. */
  find(ref: AgentRef): { worker: Worker; agent?: Agent } {
    const { registry } = this.broker;
    const isOurs = 'name' in ref && (ref.host ?? LOCAL_HOST) === LOCAL_HOST && !registry.find(ref);
    const kept = isOurs && this.keptEntries().find(({ name }) => name === ref.name);
    if (kept) return { worker: kept };
    const agent = registry.get(ref);
    return { worker: agent.record, agent };
  }

  /** For whatever runs in a worktree: its agent, its set-up command, or a shell beside them. */
  variablesAt(folder: string): Environment {
    const { port } = this.all().find(({ path }) => isInside(folder, path)) ?? {};
    return port ? { AGENTS_PORT: String(port) } : {};
  }

  kept(): Response<'keptWorktrees'> {
    return this.keptEntries().map(({ name, reason, worktree: { path, branch } }) => ({
      ...{ name, path, branch },
      reason: reason ?? '',
    }));
  }

  async update(id: string, worktree: Worktree): Promise<void> {
    const kept = this.unowned.get(id);
    if (kept) await this.note({ ...kept, worktree });
    else await this.broker.registry.find({ id })?.update({ worktree });
  }

  /** Removes an agent with `end`, and then its worktree. Says what was kept or saved. When in doubt, all is kept. */
  async remove(
    worker: Worker,
    { force = false, callerEnv: env }: Request<'remove'>,
    end?: () => Promise<void>,
  ): Promise<Response<'remove'>> {
    const { id, cwd, guarded, worktree } = worker;
    if (!worktree) return end?.().then(() => ({ note: null })) ?? { note: null };
    const git = await this.workplaces.git(worker, worktree.repository, { env });
    if (force) {
      this.checkNoGuest(worker);
      await checkSavable(git, worktree);
    }
    const name = end ? this.freeName(worker.name) : worker.name;
    const entry = { id, name, cwd, guarded, worktree, reason: 'its removal was interrupted' };
    if (end) {
      // Stored first, so that a crash cannot lose track of it. A full disk must not stop `rm`.
      await this.note(entry).catch(logged('noting a worktree'));
      await end().catch(async (error: unknown) => {
        await this.forget(id);
        throw error;
      });
    }
    return this.changes.run(worktree.repository, async () => {
      try {
        entry.worktree = await followRenames(git, worktree);
        return await this.release(git, entry, force);
      } catch (error) {
        const { path, branch } = entry.worktree;
        await this.note({ ...entry, reason: messageOf(error) }).catch(logged('noting a worktree'));
        const what = existsSync(path)
          ? `the worktree ${path} (branch ${branch})`
          : `the branch ${branch}`;
        const note = `kept ${what}: ${messageOf(error)}`;
        const hint = `To discard it: agents rm ${name} --force`;
        if (force || !end) throw new AgentsError('conflict', note, force ? undefined : hint);
        return { note, hint };
      }
    });
  }

  /** It fails with the reason to keep the worktree. */
  private async release(git: Git, entry: Unowned, force: boolean): Promise<Response<'remove'>> {
    const { id, worktree } = entry;
    this.checkNoGuest(entry);
    // Without its repository there is no branch left either.
    const isGone = !existsSync(worktree.path) && !existsSync(worktree.repository);
    const work = isGone ? undefined : await workIn(git, worktree);
    if (work && !force) throw new AgentsError('conflict', work);
    const saved = work && (await saveWork(git, worktree));
    if (!isGone) await deleteWorktree(git, worktree);
    await this.forget(id);
    if (!saved) return { note: null };
    const hint = `To get it back: git branch NAME ${saved.slice(0, 12)}`;
    return {
      note: `discarded ${worktree.branch}; its work is in the commit ${saved}`,
      hint,
      saved,
    };
  }

  private async startInWorktree(
    record: AgentRecord,
    { branch, base }: Request<'spawn'>,
    caller: Required<Caller>,
    launch: Launch,
  ): Promise<Agent> {
    const { home } = this.broker;
    const { id, name, guarded } = record;
    const origin = originAt(record.cwd);
    const { repository, source, setup, subfolder } = origin;
    const git = await this.workplaces.git(record, source, caller);
    try {
      const worktree = await this.changes.run(repository, async () => {
        const root = join(home.state, 'worktrees');
        const planned = await planWorktree(git, root, origin, { name, branch, base });
        const worktree = { ...planned, port: await freePort(this.all().map(({ port }) => port)) };
        await this.note({ id, name, guarded, cwd: worktree.path, worktree, reason: null });
        await addWorktree(git, worktree);
        return worktree;
      });
      const placed = { ...record, cwd: join(worktree.path, subfolder), worktree };
      const skipped = setup && !this.workplaces.trust.isApproved(origin);
      if (setup && !skipped)
        await runSetup(
          setup,
          worktree.path,
          paneEnvironment(caller.env, record, home, this.variablesAt(worktree.path)),
          caller.signal,
        );
      await mkdir(placed.cwd, { recursive: true });
      const agent = await launch(placed);
      await this.forget(id);
      if (skipped && !agent.notice) agent.notify('set-up skipped: not approved');
      agent.changed();
      return agent;
    } catch (error) {
      const begun = this.unowned.get(id);
      if (begun) await this.discard(begun, { env: caller.env });
      throw error;
    }
  }

  private discard(entry: Unowned, caller?: Caller): Promise<void> {
    const { repository } = entry.worktree;
    const discarded = this.changes.run(repository, async () => {
      await discardWorktree(await this.workplaces.git(entry, repository, caller), entry.worktree);
      await this.forget(entry.id);
    });
    return discarded.catch(logged('discarding a worktree'));
  }

  private checkNoGuest({ id, worktree }: Worker): void {
    const guest = this.broker.registry.all().find(({ record, host }) => {
      const folders = record.id === id || host.lacks.files ? [] : [record.cwd, folderOf(record)];
      return folders.some((folder) => worktree && isInside(folder, worktree.path));
    });
    if (guest)
      throw new AgentsError(
        'conflict',
        `${guest.address} works in it`,
        `Remove it first: agents rm ${guest.address}`,
      );
  }

  private keptEntries(): Unowned[] {
    return [...this.unowned.values()].filter(({ reason }) => reason !== null);
  }

  private freeName(name: string): string {
    const taken = new Set(this.keptEntries().map((entry) => entry.name));
    let free = name;
    for (let number = 2; taken.has(free); number++) free = `${name}-${number}`;
    return free;
  }

  private all(): Worktree[] {
    const records = this.broker.registry.all().map(({ record }) => record);
    return [...records, ...this.unowned.values()].flatMap(({ worktree }) => worktree ?? []);
  }

  private note(entry: Unowned): Promise<void> {
    this.unowned.set(entry.id, entry);
    return this.stored.save(entry.id, entry);
  }

  private forget(id: string): Promise<void> {
    this.unowned.delete(id);
    return this.stored.remove(id).catch(logged('forgetting a worktree'));
  }
}
