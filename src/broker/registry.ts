import { EventEmitter } from 'node:events';
import { formatAddress, LOCAL_HOST, type Address } from '../protocol/address';
import type { AgentRef } from '../protocol/agent';
import { AgentsError } from '../protocol/errors';
import { MAX_AGENTS } from '../protocol/limits';
import type { Agent } from './agent';

export interface RegistryEvents {
  /** A new agent, or a new instance of one. */
  added: [agent: Agent];
  changed: [agent: Agent];
  removed: [agent: Agent];
}

/** The agents of this broker, in creation order. */
export class Registry extends EventEmitter<RegistryEvents> {
  private readonly agents = new Map<string, Agent>();
  /** Names that a spawn under way will use. */
  private readonly reserved = new Set<string>();

  /** `outage` says why the agents of a host are not known, if they are not. */
  constructor(private readonly outage?: (host: string) => Error | undefined) {
    super();
    // Every client listens.
    this.setMaxListeners(0);
  }

  all(): Agent[] {
    return [...this.agents.values()].sort((a, b) => a.record.createdAt - b.record.createdAt);
  }

  find(ref: AgentRef): Agent | undefined {
    if ('id' in ref) return this.agents.get(ref.id);
    if ('instance' in ref) return this.all().find((agent) => agent.instance === ref.instance);
    const { name, host = LOCAL_HOST } = ref;
    return this.all().find(({ record }) => record.name === name && record.host === host);
  }

  get(ref: AgentRef): Agent {
    const agent = this.find(ref);
    if (agent) return agent;
    const outage = 'name' in ref && this.outage?.(ref.host ?? LOCAL_HOST);
    if (outage) throw outage;
    const cause =
      'name' in ref
        ? `there is no agent named ${formatAddress({ host: LOCAL_HOST, ...ref })}`
        : 'the agent has been removed, or is now another process';
    throw new AgentsError('not_found', cause, 'See "agents ls".');
  }

  /** Whether this instance is still the agent. Ask again after every `await`. */
  has(agent: Agent): boolean {
    return this.agents.get(agent.id) === agent;
  }

  checkFree(address: Address): void {
    const name = formatAddress(address);
    if (!this.find({ name: address.name, host: address.host }) && !this.reserved.has(name)) return;
    throw new AgentsError(
      'conflict',
      `the name ${name} is already taken`,
      `Choose another, or free it: agents rm ${name}`,
    );
  }

  /** Keeps a name and a place free while an agent is being made. */
  async reserving<T>(address: Address, make: () => Promise<T>): Promise<T> {
    this.checkFree(address);
    if (this.agents.size + this.reserved.size >= MAX_AGENTS) {
      throw new AgentsError(
        'limit',
        `the limit of ${MAX_AGENTS} agents is reached`,
        'Remove some with "agents rm".',
      );
    }
    this.reserved.add(formatAddress(address));
    try {
      return await make();
    } finally {
      this.reserved.delete(formatAddress(address));
    }
  }

  /** A new instance takes the place of the one before it. */
  add(agent: Agent): void {
    const previous = this.agents.get(agent.id);
    this.agents.set(agent.id, agent);
    this.reserved.delete(agent.address);
    previous?.dispose();
    agent.on('change', () => this.emit('changed', agent));
    this.emit('added', agent);
  }

  remove(agent: Agent): void {
    if (!this.has(agent)) return;
    this.agents.delete(agent.id);
    this.emit('removed', agent);
    agent.dispose();
  }
}
