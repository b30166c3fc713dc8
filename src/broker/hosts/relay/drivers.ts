import type { Size } from '../../../protocol/agent';
import type { Driver } from '../../source';
import type { AgentView } from '../host';
import { DeliveryMode, type ModeDebt, type ModeOwner } from './delivery-mode';
import { DraftGuard } from './draft-guard';
import { SizeLease, type LeaseOwner } from './size-lease';

export interface DriversOwner extends ModeOwner, LeaseOwner {
  /** Whether the text in the line may be nobody's draft. */
  isUnexplained(): boolean;
}

/** The people who drive one worker, and what is borrowed from Relay for their sake. */
export class Drivers {
  readonly mode: DeliveryMode;
  private readonly clients = new Map<object, Driver>();
  private readonly lease: SizeLease;
  private readonly guard: DraftGuard;

  constructor(
    id: string,
    agent: AgentView,
    private readonly owner: DriversOwner,
    /** What an earlier broker of ours may have left unreturned. */
    inherited: { size: boolean; mode: ModeDebt },
  ) {
    this.lease = new SizeLease(owner, `agents-${id}`, inherited.size);
    this.mode = new DeliveryMode(owner, inherited.mode);
    this.guard = new DraftGuard(agent, {
      isDriven: () => [...this.clients.values()].some(({ passthrough }) => !passthrough),
      isUnexplained: () => owner.isUnexplained(),
      want: (hold) => this.mode.want(hold),
    });
  }

  get any(): boolean {
    return this.clients.size > 0;
  }

  get notice(): string | undefined {
    const { cols, rows } = this.owner.size();
    const clipped = `another Relay client keeps the size at ${cols}x${rows}`;
    return this.mode.notice ?? (this.lease.denied ? clipped : undefined);
  }

  set(client: object, driver?: Driver): void {
    if (driver) this.clients.set(client, driver);
    else this.clients.delete(client);
    if (!this.any) void this.lease.release().then(() => this.owner.changed());
    this.guard.review();
  }

  resize(size: Size): void {
    if (this.any) this.lease.want(size);
  }

  /** Relay has listed the worker, after an event or an outage. */
  review(wasAway: boolean): void {
    if (wasAway) void this.lease.settle();
    this.guard.review();
    void this.mode.settle();
  }

  async giveBack(): Promise<void> {
    this.clients.clear();
    this.guard.review();
    await Promise.all([this.lease.release(), this.mode.settle()]);
  }

  /** Nothing more is asked of Relay. */
  end(): void {
    this.clients.clear();
    this.lease.forget();
    this.mode.end();
  }
}
