import * as z from 'zod';
import { Size } from '../../protocol/agent';
import type { Agent } from '../agent';
import { AgentRecord } from '../agent-record';
import { logged } from '../log';
import { writeAtomically } from './atomic-file';
import type { Collection } from './collection';
import type { Store } from './store';

/** A screen is saved once it has been still for this long. */
const QUIET_MS = 1000;
/** A screen that is never still, such as one with a spinner, is saved this often. */
const BUSY_SAVE_MS = 30_000;

/**
 * SIGHUP, SIGKILL and SIGTERM: how a shutdown ends the agents, often just before the broker.
 * It ends their parents too, and then there is no code.
 */
const SHUTDOWN_EXIT_CODES = [129, 137, 143, null];
/** An agent that died of those is stored as running for this long, in case the broker is next. */
const SHUTDOWN_GRACE_MS = 5000;

const SavedScreen = z.object({ size: Size, data: z.string() });
export type SavedScreen = z.infer<typeof SavedScreen>;

/** Keeps the local agents' records and last screens on the disk. */
export class AgentStore {
  private readonly records: Collection<AgentRecord>;
  private readonly screens: Collection<SavedScreen>;
  /** The instances whose exit is not to be stored, or not yet. */
  private readonly maybeLost = new Set<string>();
  private closing = false;

  constructor(store: Store) {
    this.records = store.collection('agents', AgentRecord);
    this.screens = store.collection('screens', SavedScreen, writeAtomically);
  }

  /** In creation order. */
  load(): { record: AgentRecord; screen?: SavedScreen }[] {
    const records = [...this.records.load().values()].sort((a, b) => a.createdAt - b.createdAt);
    const screens = this.screens.load();
    return records.map((record) => ({ record, screen: screens.get(record.id) }));
  }

  /** The ids of the agents whose records are damaged. */
  get setAside(): ReadonlySet<string> {
    return this.records.setAside;
  }

  async save(record: AgentRecord): Promise<void> {
    const exit = this.maybeLost.has(record.instance) ? null : record.exit;
    await this.records.save(record.id, { ...record, exit });
  }

  async forget(id: string): Promise<void> {
    await this.screens.remove(id);
    await this.records.remove(id);
  }

  /** Saves a running agent's screen when it goes quiet, and how it ends. */
  follow(agent: Agent, onExitStored: () => void): void {
    let quiet: NodeJS.Timeout | undefined;
    let grace: NodeJS.Timeout | undefined;
    let changedAt = 0;
    let savedAt = performance.now();
    const check = () => {
      const now = performance.now();
      const still = now - changedAt >= QUIET_MS;
      quiet = still ? undefined : setTimeout(check, changedAt + QUIET_MS - now);
      if (!still && now - savedAt < BUSY_SAVE_MS) return;
      savedAt = now;
      this.saveScreen(agent);
    };
    const touch = () => {
      changedAt = performance.now();
      quiet ??= setTimeout(check, QUIET_MS);
    };
    const saveExit = () => {
      this.maybeLost.delete(agent.instance);
      agent.update({}).then(onExitStored, logged('saving an exit'));
    };
    agent.on('output', touch).on('resize', touch);
    agent.on('exit', () => {
      clearTimeout(quiet);
      if (this.closing) return;
      this.saveScreen(agent);
      if (agent.killed || !SHUTDOWN_EXIT_CODES.includes(agent.record.exit?.code ?? null))
        return saveExit();
      this.maybeLost.add(agent.instance);
      grace = setTimeout(() => this.closing || saveExit(), SHUTDOWN_GRACE_MS);
    });
    agent.on('dispose', () => {
      clearTimeout(quiet);
      clearTimeout(grace);
      this.maybeLost.delete(agent.instance);
    });
  }

  /** The broker is stopping: what runs now stays stored as running, with the screen that it has now. */
  close(agents: Agent[]): void {
    for (const agent of agents) {
      if (!agent.source || agent.killed) continue;
      this.maybeLost.add(agent.instance);
      this.saveScreen(agent);
      agent.update({}).catch(logged('saving an agent'));
    }
    this.closing = true;
  }

  private saveScreen({ id, screen }: Agent): void {
    if (this.closing) return;
    this.screens
      .save(id, { size: screen.size, data: screen.snapshot() })
      .catch(logged('saving a screen'));
  }
}
