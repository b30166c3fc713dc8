import { EventEmitter, once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Size } from '../../../protocol/agent';
import { AgentsError } from '../../../protocol/errors';
import type { Condition, Source } from '../../source';
import type { AgentView } from '../host';
import { Mirror, type Canvas } from './mirror';
import { patchOf, repaintOf } from './repaint';
import { SnapshotDoubt } from '../snapshot-doubt';
import type { Snapshot } from './wire';

/** Relay gives a worker 5 s to make a snapshot. */
const DRAWN_TIMEOUT_MS = 6000;

/** Draws a worker on its agent's screen, by way of the source's events, and says how far to believe it. */
export class WorkerScreen
  extends EventEmitter<{ tried: [error: unknown]; lost: [] }>
  implements Canvas
{
  readonly mirror: Mirror;
  private readonly guesses: SnapshotDoubt;

  constructor(
    private readonly source: Source,
    private readonly agent: AgentView,
    private readonly address: string,
    fetch: () => Promise<Snapshot>,
    heardFromStart: boolean,
  ) {
    super();
    // Every `read` that waits listens.
    this.setMaxListeners(0);
    this.mirror = new Mirror(fetch, this, heardFromStart);
    this.guesses = new SnapshotDoubt(agent.screen);
    agent.onRead(() => this.guesses.saw(agent.seen()) && source.emit('change'));
  }

  get condition(): Pick<Condition, 'doubt' | 'settling'> {
    if (this.mirror.trust !== 'settled')
      return { doubt: "the screen is being checked against Relay's", settling: true };
    if (this.guesses.doubtsPrompt(this.agent.seen()))
      return { doubt: "Relay's snapshot does not show where the prompt ends: press Enter there" };
    const hint =
      "Relay's snapshot cannot tell a draft from a dim hint: type a key there and erase it";
    return this.mayShowHint ? { doubt: hint } : {};
  }

  /** Whether what reads as a draft may be a hint that has lost its dimness. */
  get mayShowHint(): boolean {
    return this.guesses.mayBeHint(this.agent.seen());
  }

  async drawn(): Promise<void> {
    if (this.mirror.trust !== 'broken') return;
    const signal = AbortSignal.timeout(DRAWN_TIMEOUT_MS);
    const [error] = (await once(this, 'tried', { signal }).catch(() => {
      throw new AgentsError('timeout', `Relay has sent no snapshot of ${this.address}`);
    })) as [unknown];
    if (error instanceof Error) throw error;
  }

  /** Runs a request that may resize the worker, and that gives the size which it applied. */
  async resizing(request: () => Promise<Size | undefined>): Promise<void> {
    this.mirror.defer();
    try {
      const size = await request();
      if (size && this.resize(size)) this.mirror.doubt();
    } finally {
      this.mirror.resume();
      this.source.emit('change');
    }
  }

  size(): Size {
    return this.agent.screen.size;
  }

  mend(snapshot: Snapshot): boolean {
    this.resize(snapshot);
    const patch = patchOf(this.agent.screen, snapshot);
    if (patch === undefined) this.repaint(snapshot);
    else if (patch) this.source.emit('snapshot', Buffer.from(patch));
    return patch !== '';
  }

  repaint(snapshot: Snapshot): void {
    this.resize(snapshot);
    this.source.emit('snapshot', Buffer.from(repaintOf(snapshot)));
    this.guesses.repainted();
  }

  write(bytes: Buffer): void {
    this.guesses.writing(bytes);
    this.source.emit('data', bytes);
  }

  changed(error?: unknown): void {
    if (error || this.mirror.trust !== 'broken') this.emit('tried', error);
    this.source.emit('change');
  }

  lostOutput(): void {
    this.emit('lost');
  }

  /** Says whether the size was another. */
  private resize({ cols, rows }: Size): boolean {
    if (isDeepStrictEqual({ cols, rows }, this.size())) return false;
    this.source.emit('resize', { cols, rows });
    return true;
  }
}
