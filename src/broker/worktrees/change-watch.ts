// Keeps `changes`, `branch` and `conflictsWith` of each agent current. Git is asked when something has
// happened, and from time to time during a turn. While all agents are idle, it never is.
import { findConflicts, type Work } from '../../git/conflicts';
import { countChanges } from '../../git/diff';
import { statOf } from '../../git/names';
import { branchAt, currentBranch, locate } from '../../git/repository';
import { followRenames } from '../../git/worktree';
import type { WorkInfo } from '../../protocol/agent';
import { SerialQueue } from '../../system/serial-queue';
import { waitAtMost } from '../../system/wait';
import type { Agent } from '../agent';
import { logged } from '../log';
import type { Registry } from '../registry';
import type { Projects } from './projects';
import { checkoutFolderOf, folderOf, type Workplaces } from './workplaces';

/** After a count, the next one that is not urgent waits this long, and this many times what it took. */
const REST = { ms: 2000, factor: 20 };
/** So that a script which has waited for a turn then sees its changes. */
const SETTLE_WAIT_MS = 1000;
const MAX_FILES_DATED = 200;
const MAX_CONFLICT_FILES = 50;

interface Watched {
  /** What of the agent was last seen, for telling when something has happened. */
  sign?: string;
  isInTurn: boolean;
  /** No count that can wait begins before then. It is `Infinity` while one is under way. */
  restsUntil: number;
  /** Something has happened since that one began. */
  isStale?: boolean;
  timer?: NodeJS.Timeout;
  /** A count that has not begun, and the latest of all. */
  waiting?: Promise<void>;
  latest?: Promise<void>;
  work?: Work;
  /** That of its worktree at the latest count, for where no file names it. */
  branch?: string;
}

export class ChangeWatch {
  private readonly watched = new Map<Agent, Watched>();
  /** One git at a time, however many agents there are. */
  private readonly queue = new SerialQueue();
  /** The checks for conflicts that have not begun, and the latest, by project. */
  private readonly waitingChecks = new Set<string>();
  private latestCheck?: Promise<void>;

  constructor(
    private readonly registry: Registry,
    private readonly workplaces: Workplaces,
    private readonly projects: Projects,
    private readonly checkpoints: { settled(agent: Agent): Promise<void> },
  ) {
    registry.on('added', (agent) => agent.host.lacks.files || this.watch(agent));
    registry.on('removed', (agent) => this.checkConflicts(agent));
  }

  /** For a request that has changed its files or its base. */
  refreshed(agent: Agent): Promise<void> {
    this.refreshProject(agent);
    return this.settled(agent);
  }

  private refreshProject(agent: Agent): void {
    if (this.isInGit(agent)) void this.count(agent);
    for (const other of this.projectOf(agent))
      if (other !== agent && other.work.changes) void this.count(other);
    this.checkConflicts(agent);
  }

  /** Somebody is looking. A person's own edits and commits are announced by nothing else. */
  refreshAll(): void {
    for (const [agent, watched] of this.watched) {
      this.readBranch(agent);
      if (agent.work.changes && Date.now() >= watched.restsUntil) void this.count(agent);
    }
  }

  settled(agent: Agent): Promise<void> {
    const latest = agent.work.changes && this.latestCheck;
    return waitAtMost(Promise.all([this.watched.get(agent)?.latest, latest]), SETTLE_WAIT_MS);
  }

  private watch(agent: Agent): void {
    const watched: Watched = { isInTurn: false, restsUntil: 0 };
    this.watched.set(agent, watched);
    agent.once('dispose', () => {
      clearTimeout(watched.timer);
      this.watched.delete(agent);
    });
    agent.on('happened', ({ type }) => {
      if (!['started', 'done', 'failed', 'revised'].includes(type)) return;
      watched.isInTurn = type === 'started';
      if (watched.isInTurn) return this.countSoon(agent);
      this.projects.place(agent);
      this.refreshProject(agent);
    });
    let { name } = agent.record;
    let folder: string | undefined;
    const changed = () => {
      const { record, status } = agent;
      if (name !== record.name) this.checkConflicts(agent);
      // A shell's command shows at least as a line that is empty again.
      const { kind, reading } = agent.reader.current;
      const sign = `${status} ${!kind.isAgent && reading.composer === 'empty'}`;
      if (folder !== folderOf(record)) watched.restsUntil = 0;
      if (sign !== watched.sign || watched.restsUntil === 0) this.countSoon(agent);
      [name, folder, watched.sign] = [record.name, folderOf(record), sign];
    };
    agent.on('change', changed);
    changed();
  }

  private isInGit({ record, work }: Agent): boolean {
    return work.changes !== null || locate(checkoutFolderOf(record)) !== undefined;
  }

  private countSoon(agent: Agent): void {
    const watched = this.watched.get(agent);
    if (!watched || !this.isInGit(agent)) return;
    watched.isStale = true;
    if (watched.restsUntil === Infinity) return;
    clearTimeout(watched.timer);
    const wait = Math.max(0, watched.restsUntil - Date.now());
    watched.timer = setTimeout(() => void this.count(agent), wait).unref();
  }

  private count(agent: Agent): Promise<void> | undefined {
    const watched = this.watched.get(agent);
    if (!watched) return undefined;
    clearTimeout(watched.timer);
    watched.restsUntil = Infinity;
    return (watched.latest = watched.waiting ??=
      this.queue.run(async () => {
        // A message may be waiting for that.
        await this.checkpoints.settled(agent);
        Object.assign(watched, { waiting: undefined, isStale: false });
        if (!this.watched.has(agent)) return;
        const began = Date.now();
        const { changes, changedAt } = agent.work;
        // A folder that is no repository, or no longer there, has no changes.
        const found = await this.measure(agent).catch(() => undefined);
        Object.assign(watched, { work: found?.work, branch: found?.branch });
        this.publish(agent, {
          changes: found?.changes ?? null,
          changedAt: found?.changedAt ?? null,
        });
        this.readBranch(agent);
        watched.restsUntil = Date.now() + Math.max(REST.ms, REST.factor * (Date.now() - began));
        if (!changes !== !found) this.projects.place(agent);
        const differs =
          JSON.stringify([changes, changedAt]) !==
          JSON.stringify([agent.work.changes, agent.work.changedAt]);
        if (differs && !watched.isInTurn) this.checkConflicts(agent);
        if (watched.isStale || (agent.status === 'working' && watched.isInTurn))
          this.countSoon(agent);
      }));
  }

  private async measure({ record }: Agent) {
    const git = await this.workplaces.checkout(record);
    const branch = record.worktree && (branchAt(git.folder) ?? (await currentBranch(git)));
    return this.workplaces.compare(git, record, async (comparison, base) => {
      const { changes, names } = await countChanges(comparison);
      const dated = names.slice(0, MAX_FILES_DATED).map((name) => statOf(git.folder, name));
      const times = (await Promise.all(dated)).map((stats) => Math.round(stats?.ctimeMs ?? 0));
      const work = { git, worktree: record.worktree, since: base.tree, names };
      return { changes, changedAt: Math.max(0, ...times) || null, work, branch };
    });
  }

  private readBranch(agent: Agent): void {
    const { worktree } = agent.record;
    if (!worktree) return;
    const branch = branchAt(worktree.path) ?? this.watched.get(agent)?.branch ?? worktree.branch;
    this.publish(agent, { branch });
  }

  private projectOf({ work: { projectKey } }: Agent): Agent[] {
    return this.registry
      .all()
      .filter((other) => other.work.projectKey === projectKey && this.watched.has(other));
  }

  private checkConflicts(agent: Agent): void {
    const key = agent.work.projectKey ?? '';
    if (this.waitingChecks.has(key)) return;
    this.waitingChecks.add(key);
    const check = this.queue.run(async () => {
      this.waitingChecks.delete(key);
      const agents = this.projectOf(agent);
      const found = await findConflicts(await this.authorsAmong(agents));
      for (const each of agents) {
        const conflicts = found.flatMap(({ one, other, files }) => {
          const name = other?.agent.record.name ?? one.worktree?.base ?? '';
          const listed = { base: !other, files: files.slice(0, MAX_CONFLICT_FILES) };
          if (one.agent === each) return { with: name, ...listed };
          return other?.agent === each ? { with: one.agent.record.name, ...listed } : [];
        });
        const conflictsWith = conflicts
          .filter(({ base }) => !base)
          .map((conflict) => conflict.with);
        this.publish(each, { conflicts, conflictsWith });
      }
    });
    this.latestCheck = check.catch(logged('looking for conflicts'));
  }

  /** Not a shell that only stands beside somebody else's work. */
  private async authorsAmong(agents: Agent[]): Promise<(Work & { agent: Agent })[]> {
    const owned = new Set(agents.map(({ record }) => record.worktree?.path));
    const authors = [];
    for (const agent of agents) {
      const work = this.watched.get(agent)?.work;
      const takesTurns = agent.reader.current.kind.isAgent || agent.state.turns.count > 0;
      if (!work?.names.length || (!work.worktree && (owned.has(work.git.folder) || !takesTurns)))
        continue;
      const { worktree } = agent.record;
      authors.push({
        ...work,
        agent,
        worktree: worktree && (await followRenames(work.git, worktree)),
      });
    }
    return authors;
  }

  private publish(agent: Agent, fields: Partial<WorkInfo>): void {
    const work = { ...agent.work, ...fields };
    if (JSON.stringify(work) === JSON.stringify(agent.work)) return;
    agent.work = work;
    agent.changed();
  }
}
