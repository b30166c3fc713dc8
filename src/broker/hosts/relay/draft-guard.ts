import { isPassive } from '../../key-decoder';
import type { AgentView } from '../host';

/** Text that appears this soon after a key is taken for the person's. */
const ECHO_MS = 2000;

export interface GuardOwner {
  /** Whether a person drives the worker, and not with `--passthrough`. */
  isDriven(): boolean;
  /** Whether the text in the line may be nobody's draft: a hint, or a message that Relay is typing. */
  isUnexplained(): boolean;
  want(hold: boolean): void;
}

/** Says when Relay is to hold its messages: from the first sight of a draft until the line is free. */
export class DraftGuard {
  /** When a person last pressed a key, unless the line has become free since. */
  private typedAt = -Infinity;
  private wasFree = false;

  constructor(
    private readonly agent: AgentView,
    private readonly owner: GuardOwner,
  ) {
    agent.onSeen(() => this.review());
    agent.onKeys((bytes) => {
      if (isPassive(bytes)) return;
      this.typedAt = performance.now();
      this.review();
    });
  }

  /** A menu that opens over a draft is not its end, but a command that the shell runs is. */
  review(): void {
    const { kind, reading } = this.agent.seen();
    const runsCommand =
      !kind.isAgent && (reading.composer === 'none' || reading.activity !== 'idle');
    const isFree = reading.composer === 'empty' || runsCommand;
    if (isFree && !this.wasFree) this.typedAt = -Infinity;
    this.wasFree = isFree;
    const typed = performance.now() - this.typedAt < ECHO_MS;
    const { owner } = this;
    const isOurs = this.agent.isDelivering();
    if (isFree || !owner.isDriven()) owner.want(false);
    else if (reading.composer === 'draft' && (typed || !(isOurs || owner.isUnexplained())))
      owner.want(true);
  }
}
