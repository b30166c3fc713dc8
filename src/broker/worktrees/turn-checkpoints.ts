// Takes a checkpoint at the start and the end of every turn, and keeps the list of them.
import { createHash } from 'node:crypto';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { Home } from '../../config/home';
import { CheckpointStore, type Checkpoint } from '../../git/checkpoints';
import { locate } from '../../git/repository';
import { messageOf } from '../../protocol/errors';
import { MAX_CHECKPOINTED_TURNS, MAX_KEPT_CHECKPOINT_BYTES } from '../../protocol/limits';
import { KeyedQueue } from '../../system/serial-queue';
import { waitAtMost } from '../../system/wait';
import type { Agent } from '../agent';
import { logged } from '../log';
import type { Registry } from '../registry';
import type { Collection } from '../store/collection';
import type { Store } from '../store/store';
import { checkoutFolderOf, type Caller, type Workplaces } from './workplaces';

/** How long a message, or an agent's report, waits for a checkpoint. */
const BRIEF_MS = 2000;
/** A turn that begins later than this after a prompt was submitted is not that prompt's. */
const SUBMIT_LASTS_MS = 30_000;
/** Deleting reads every checkpoint, so it is not done for each small turn that is dropped. */
const PRUNE_EVERY_TURNS = 10;

export const TurnRecord = z.object({
  turn: z.int(),
  /** The checkout. */
  top: z.string(),
  startedAt: z.number(),
  endedAt: z.number().optional(),
  /** Its checkpoints, or why one is lacking. */
  start: z.string().optional(),
  end: z.string().optional(),
  missed: z.string().optional(),
  bytes: z.number(),
  /** The agents that had a turn in the same checkout meanwhile. */
  shared: z.array(z.string()),
  undone: z.boolean().optional(),
});
export type TurnRecord = z.infer<typeof TurnRecord>;

/** A checkpoint that is to stand for the moment `at`. */
interface Shot {
  top: string;
  at: number;
  taken: Promise<Checkpoint | { missed: string }>;
}

const folderName = (top: string) => createHash('sha256').update(top).digest('hex').slice(0, 32);

export class TurnCheckpoints {
  private readonly stored: Collection<TurnRecord[]>;
  /** By agent, oldest first. */
  private readonly turns: Map<string, TurnRecord[]>;
  /** By checkout. */
  private readonly queue = new KeyedQueue();
  private readonly pending = new WeakMap<Agent, Promise<unknown>>();
  private readonly root: string;

  constructor(
    private readonly broker: { home: Home; store: Store; registry: Registry },
    private readonly workplaces: Workplaces,
  ) {
    this.root = join(broker.home.state, 'checkpoints');
    this.stored = broker.store.collection('turn-checkpoints', z.array(TurnRecord));
    this.turns = new Map(this.stored.load());
    broker.registry.on('added', (agent) => agent.host.lacks.files || this.follow(agent));
    broker.registry.on(
      'removed',
      (agent) => void this.forget(agent).catch(logged('removing checkpoints')),
    );
  }

  /** Resolves when the agent's checkpoints are taken, or soon. */
  settled(agent: Agent): Promise<void> {
    return waitAtMost(this.pending.get(agent), BRIEF_MS);
  }

  async turnsOf(agent: Agent): Promise<TurnRecord[]> {
    await this.pending.get(agent);
    return this.turns.get(agent.id) ?? [];
  }

  /** The others whose turns in the same checkout overlap this time. */
  sharing(
    agent: Agent,
    { top, startedAt, endedAt = Infinity }: Pick<TurnRecord, 'top' | 'startedAt' | 'endedAt'>,
  ) {
    const overlaps = (other: TurnRecord) =>
      other.top === top && other.startedAt < endedAt && startedAt < (other.endedAt ?? Infinity);
    return this.broker.registry.all().flatMap((other) => {
      const turns = other.id === agent.id ? [] : (this.turns.get(other.id) ?? []).filter(overlaps);
      return turns.length > 0 ? { other, turns } : [];
    });
  }

  /** The work has the checkout's checkpoints to itself. */
  use<T>(agent: Agent, top: string, work: (store: CheckpointStore) => Promise<T>, caller?: Caller) {
    return this.queue.run(top, async () => {
      const git = await this.workplaces.git(agent.record, top, caller);
      return work(
        new CheckpointStore(git, join(this.root, folderName(top)), this.broker.home.state),
      );
    });
  }

  async save({ id }: Agent): Promise<void> {
    const turns = this.turns.get(id);
    if (turns) await this.stored.save(id, turns).catch(logged('saving checkpoints'));
  }

  private follow(agent: Agent): void {
    let submitted: Shot | undefined;
    const prepare = () => {
      // A prompt that waits behind a turn starts from that turn's end.
      const isInTurn = this.turns.get(agent.id)?.some(({ endedAt }) => endedAt === undefined);
      return (submitted = isInTurn ? undefined : this.shoot(agent));
    };
    agent.on('submitting', prepare);
    agent.beforeDelivery = async () => {
      const shot = prepare();
      await waitAtMost(shot?.taken, BRIEF_MS);
      if (shot) shot.at = Date.now();
    };
    /** A turn of which nothing was known before it began, and one whose end only the screen showed. */
    let unannounced: number | undefined;
    let quiet: number | undefined;
    agent.on('happened', (event) => {
      if (event.type === 'started') {
        const isFresh = submitted && Date.now() - submitted.at < SUBMIT_LASTS_MS;
        this.begin(agent, event.turn, isFresh ? submitted : this.shoot(agent));
        [submitted, unannounced, quiet] = [undefined, isFresh ? undefined : event.turn, undefined];
      } else if (event.type === 'done' || event.type === 'failed' || event.type === 'revised') {
        const record = this.turns.get(agent.id)?.find(({ turn }) => turn === event.turn);
        // A late report shows that the turn went on after all.
        if (!record || (record.endedAt !== undefined && (quiet !== event.turn || record.undone)))
          return;
        if (unannounced === event.turn && event.startedAt === event.endedAt)
          record.missed = 'only its end was reported';
        quiet = event.outcome === 'quiet' ? event.turn : undefined;
        this.end(agent, record);
      }
    });
    this.closeLost(agent);
    // The first checkpoint of a checkout reads all its files, so it is not left for the first message.
    let wasAgent = false;
    const warmUp = () => {
      const { isAgent } = agent.reader.current.kind;
      if (isAgent && !wasAgent && agent.source) this.shoot(agent);
      wasAgent = isAgent;
    };
    agent.on('change', warmUp);
    warmUp();
  }

  /** For a new instance. A turn that is over and has no end ended unseen, at who knows what state of the files. */
  private closeLost({ id, source, state }: Agent): void {
    const isOpen = ({ turn }: TurnRecord) =>
      state.turns.ledger.turns.some(({ listed }) => listed?.turn === turn && !listed.endedAt);
    for (const record of this.turns.get(id) ?? []) {
      if (record.end || (source && isOpen(record))) continue;
      record.endedAt ??= Date.now();
      record.missed ??= 'the broker ended meanwhile';
    }
  }

  private shoot(agent: Agent, top = locate(checkoutFolderOf(agent.record))?.top): Shot | undefined {
    if (!top) return undefined;
    const taken = this.use(agent, top, (store) => store.take());
    return {
      top,
      at: Date.now(),
      taken: taken.catch((error: unknown) => ({ missed: messageOf(error) })),
    };
  }

  private begin(agent: Agent, turn: number, shot: Shot | undefined): void {
    if (!shot) return;
    const record: TurnRecord = { turn, top: shot.top, startedAt: shot.at, bytes: 0, shared: [] };
    this.turns.set(agent.id, [
      ...(this.turns.get(agent.id) ?? []).filter((it) => it.turn < turn),
      record,
    ]);
    this.fill(agent, record, 'start', shot);
  }

  private end(agent: Agent, record: TurnRecord): void {
    const turns = this.turns.get(agent.id) ?? [];
    record.endedAt = Date.now();
    for (const { other, turns } of this.sharing(agent, record)) {
      record.shared = [...new Set([...record.shared, other.record.name])];
      for (const each of turns) each.shared = [...new Set([...each.shared, agent.record.name])];
      void this.save(other);
    }
    const shot = this.shoot(agent, record.top);
    if (!shot) return;
    this.fill(agent, record, 'end', shot);
    // It was submitted during this turn, and its own work begins only now.
    for (const next of turns.filter((it) => it.endedAt === undefined && it.top === record.top))
      this.fill(agent, next, 'start', shot);
  }

  private fill(agent: Agent, record: TurnRecord, side: 'start' | 'end', shot: Shot): void {
    const filled = Promise.all([shot.taken, this.pending.get(agent)]).then(([taken]) => {
      if (side === 'start' && record.endedAt === undefined) record.missed = undefined;
      if ('missed' in taken) record.missed ??= `its ${side} has none: ${taken.missed}`;
      // `at` is in whole milliseconds.
      else if (taken.changedAt >= shot.at + 1)
        record.missed ??= `files changed again before its ${side} had been read`;
      else Object.assign(record, { [side]: taken.commit, bytes: record.bytes + taken.bytes });
      this.dropOldest(agent);
      return this.save(agent);
    });
    this.pending.set(agent, filled);
  }

  private dropOldest(agent: Agent): void {
    const turns = this.turns.get(agent.id) ?? [];
    const isLarge = () =>
      turns.reduce((sum, { bytes }) => sum + bytes, 0) > MAX_KEPT_CHECKPOINT_BYTES;
    const tops = new Set<string>();
    while (turns.length > MAX_CHECKPOINTED_TURNS || (turns.length > 1 && isLarge())) {
      const wasLarge = isLarge();
      const dropped = turns.shift();
      if (dropped && (wasLarge || dropped.turn % PRUNE_EVERY_TURNS === 0)) tops.add(dropped.top);
    }
    for (const top of tops) this.prune(agent, top).catch(logged('pruning checkpoints'));
  }

  private prune(agent: Agent, top: string): Promise<void> {
    return this.use(agent, top, (store) => {
      const turns = [...this.turns.values()].flat().filter((turn) => turn.top === top);
      return store.keepOnly(turns.flatMap(({ start, end }) => [start ?? [], end ?? []].flat()));
    });
  }

  /** Also deletes the checkpoints of any checkout that no agent has to do with any more. */
  private async forget(agent: Agent): Promise<void> {
    const own = this.turns.get(agent.id);
    this.turns.delete(agent.id);
    if (own) await this.stored.remove(agent.id);
    const tops = new Set([
      locate(checkoutFolderOf(agent.record))?.top,
      ...(own ?? []).map(({ top }) => top),
    ]);
    for (const top of tops) if (top) await this.queue.settledFor(top);
    const folders = await readdir(this.root).catch(() => []);
    if (folders.length === 0) return;
    const used = new Set([
      ...[...this.turns.values()].flat().map(({ top }) => top),
      ...this.broker.registry
        .all()
        .flatMap(({ record }) => locate(checkoutFolderOf(record))?.top ?? []),
    ]);
    const wanted = new Set([...used].map(folderName));
    for (const name of folders.filter((each) => !wanted.has(each)))
      await rm(join(this.root, name), { recursive: true, force: true });
    if (own) for (const top of tops) if (top && used.has(top)) await this.prune(agent, top);
  }
}
