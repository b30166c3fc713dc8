import * as z from 'zod';
import { codeOf } from '../../../protocol/errors';
import { oneAtATime } from '../../../system/serial-queue';
import type { RelayApi } from './api';

const RETRY_MS = 2000;
/** How long the border says that the mode was refused. */
const REFUSAL_NOTICE_MS = 10_000;

/** A switch of ours that is still to be undone. It has no revision until Relay has answered. */
export const ModeDebt = z.object({ revision: z.string().optional() }).nullable();
export type ModeDebt = z.infer<typeof ModeDebt>;

export interface ModeOwner {
  readonly name: string;
  /** Throws while the worker is out of reach. */
  api(): RelayApi;
  store(debt: ModeDebt): Promise<void>;
  /** Relay has begun to type what it held. */
  flushed(): void;
  /** `notice` or `pending` is different. */
  changed(): void;
}

/**
 * Has Relay hold its own messages while a person writes. Relay ties the mode to no connection, so
 * the switch is on our disk before it is made, and a broker that starts after a crash undoes it.
 */
export class DeliveryMode {
  /** How many messages Relay holds because of us. */
  pending = 0;
  private wanted = false;
  /** Relay has confirmed the switch. */
  private holding = false;
  /** Another client had switched it already, so it is theirs for this draft. */
  private theirs = false;
  private retry?: NodeJS.Timeout;
  private refusal?: NodeJS.Timeout;
  private ended = false;

  constructor(
    private readonly owner: ModeOwner,
    private debt: ModeDebt,
  ) {}

  get notice(): string | undefined {
    if (this.refusal) return 'Relay cannot hold its messages: one may land in your draft';
    return this.holding ? `Relay holds its messages: ${this.pending} pending` : undefined;
  }

  want(hold: boolean): void {
    if (hold === this.wanted) return;
    this.wanted = hold;
    this.theirs = false;
    void this.settle();
  }

  /** Brings Relay in line, and counts what it holds. */
  readonly settle = oneAtATime(async () => {
    clearTimeout(this.retry);
    if (this.ended || (!this.debt && (!this.wanted || this.theirs))) return;
    try {
      const api = this.owner.api();
      // A switch that went unanswered may or may not have been made.
      if (this.debt && !(this.wanted && this.holding)) await this.restore(api, this.debt.revision);
      if (!this.debt && this.wanted) await this.hold(api);
      this.pending = this.holding ? await api.pending(this.owner.name) : 0;
    } catch {
      this.retryLater();
    }
    this.owner.changed();
  });

  /** The worker has ended, or we are leaving it. */
  end(): void {
    this.ended = true;
    clearTimeout(this.retry);
    clearTimeout(this.refusal);
  }

  private async hold(api: RelayApi): Promise<void> {
    const { name } = this.owner;
    if (api.refusesToHold) return;
    try {
      // Older brokers ignore the guards.
      this.theirs = (await api.mode(name)).mode !== 'auto_inject';
      if (this.theirs) return;
      await this.owe({});
      const reply = await api.mode(name, { mode: 'manual_flush', expected_mode: 'auto_inject' });
      this.holding = reply.matched;
      this.theirs = !reply.matched;
      await this.owe(reply.matched ? { revision: reply.revision } : null);
    } catch (error) {
      if (codeOf(error) !== 'unsupported') throw error;
      this.refuse(api);
      await this.owe(null);
    }
  }

  /** The guards fail if another client has set the mode since, and it is then theirs to restore. */
  private async restore(api: RelayApi, revision?: string): Promise<void> {
    const reply = await api.mode(this.owner.name, {
      mode: 'auto_inject',
      expected_mode: 'manual_flush',
      expected_revision: revision,
    });
    if (reply.flushed) this.owner.flushed();
    // Relay keeps the mode if it could not type what it held.
    this.holding = reply.matched && reply.mode !== 'auto_inject';
    await this.owe(this.holding ? { revision: reply.revision } : null);
    if (this.holding) this.retryLater();
  }

  private owe(debt: ModeDebt): Promise<void> {
    this.debt = debt;
    return this.owner.store(debt);
  }

  private refuse(api: RelayApi): void {
    if (api.refusesToHold || this.ended) return;
    api.refusesToHold = true;
    this.refusal = setTimeout(() => {
      this.refusal = undefined;
      this.owner.changed();
    }, REFUSAL_NOTICE_MS);
  }

  private retryLater(): void {
    if (!this.ended) this.retry = setTimeout(() => void this.settle(), RETRY_MS);
  }
}
