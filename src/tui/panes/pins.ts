import { formatAddress } from '../../protocol/address';
import type { AgentInfo } from '../../protocol/agent';
import { MAX_AGENTS } from '../../protocol/limits';

/** Enough for every agent of several hosts. The oldest pin goes first. */
const MAX_PINS = 8 * MAX_AGENTS;

/**
 * Which process the person last had in a pane under each id and each name. A name is not an
 * identity: whatever takes its place is shown, but gets no keys until the person attaches to it.
 */
export class Pins {
  private readonly instances = new Map<string, string>();

  allows(agent: AgentInfo): boolean {
    const pinned = this.instances.get(`id ${agent.id}`) ?? this.instances.get(formatAddress(agent));
    return pinned === undefined || pinned === agent.instance;
  }

  pin(agent: AgentInfo): void {
    for (const key of [`id ${agent.id}`, formatAddress(agent)]) {
      this.instances.delete(key);
      this.instances.set(key, agent.instance);
    }
    for (const oldest of this.instances.keys()) {
      if (this.instances.size <= MAX_PINS) break;
      this.instances.delete(oldest);
    }
  }
}
