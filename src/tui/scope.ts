import { formatAddress } from '../protocol/address';
import type { AgentInfo } from '../protocol/agent';

/** The agents that a session shows: all, or those that were named, in the order of their names. */
export class Scope {
  /** An agent keeps its place through a rename. */
  private readonly places = new Map<string, number>();

  constructor(private readonly addresses: string[]) {}

  get isEverything(): boolean {
    return this.addresses.length === 0;
  }

  add(agent: AgentInfo): void {
    if (!this.isEverything) this.addresses.push(formatAddress(agent));
  }

  select(agents: AgentInfo[]): AgentInfo[] {
    if (this.isEverything) return agents;
    for (const agent of agents) {
      const place = this.addresses.indexOf(formatAddress(agent));
      if (place >= 0) this.places.set(agent.id, place);
    }
    const placeOf = ({ id }: AgentInfo) => this.places.get(id) ?? -1;
    return agents.filter((agent) => placeOf(agent) >= 0).sort((a, b) => placeOf(a) - placeOf(b));
  }
}
