import { formatAddress } from '../../protocol/address';
import type { AgentInfo } from '../../protocol/agent';
import { MAX_AGENTS } from '../../protocol/limits';

/** Enough for every agent of several hosts. The oldest goes first. */
const MAX_REMEMBERED = 8 * MAX_AGENTS;
/** A resume that finds nothing to continue starts a second process, well within this time. */
const FOLLOW_MS = 120_000;

/**
 * Which process the person last had in a pane under each id and each name. A name is not an
 * identity: whatever takes its place is shown, but gets no keys until the person attaches to it.
 */
export class AttachedProcesses {
  private readonly instances = new Map<string, string>();
  private readonly followedUntil = new Map<string, number>();

  allows(agent: AgentInfo): boolean {
    if (this.isFollowing(agent)) return true;
    const attached =
      this.instances.get(`id ${agent.id}`) ?? this.instances.get(formatAddress(agent));
    return attached === undefined || attached === agent.instance;
  }

  /** Allows whichever processes the person's own resume starts, until `settle`. */
  follow({ id }: AgentInfo): void {
    this.followedUntil.set(id, performance.now() + FOLLOW_MS);
  }

  isFollowing({ id }: AgentInfo): boolean {
    return (this.followedUntil.get(id) ?? 0) > performance.now();
  }

  settle({ id }: AgentInfo): void {
    this.followedUntil.delete(id);
  }

  attach(agent: AgentInfo): void {
    for (const key of [`id ${agent.id}`, formatAddress(agent)]) {
      this.instances.delete(key);
      this.instances.set(key, agent.instance);
    }
    for (const oldest of this.instances.keys()) {
      if (this.instances.size <= MAX_REMEMBERED) break;
      this.instances.delete(oldest);
    }
  }
}
