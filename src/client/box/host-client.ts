import { LOCAL_HOST } from '../../protocol/address';
import { AgentInfo } from '../../protocol/agent';
import { AgentsError, codeOf } from '../../protocol/errors';
import type { HostStatus, KnownBox } from '../../protocol/host';
import { routes, type Request, type Response, type Route } from '../../protocol/routes';
import { BrokerClient, type CallOptions } from '../broker-client';
import { LinkFailure, statusAfter } from './failure';
import { BoxTransport } from './transport';

/** After these, the list of agents that is kept for an outage is out of date. */
const CHANGE_THE_LIST: Route[] = ['spawn', 'remove', 'rename', 'resume'];
/** Keeping that list is never worth a long wait. */
const REMEMBER_TIMEOUT_MS = 2000;

/** The commands of a box's broker, with its agents named as they are from here. */
export class HostClient extends BrokerClient {
  declare readonly transport: BoxTransport;
  readonly name: string;
  private remembered: AgentInfo[];

  constructor(
    host: KnownBox,
    private readonly local: BrokerClient,
  ) {
    super(new BoxTransport(host));
    this.name = host.name;
    this.remembered = host.agents;
  }

  override async call<R extends Route>(
    route: R,
    body: Request<R>,
    options?: CallOptions,
  ): Promise<Response<R>> {
    const reply = await super.call(route, body, options).catch((error: unknown) => {
      throw this.attributed(error);
    });
    if (route === 'list') return (await this.remember(reply as AgentInfo[])) as Response<R>;
    if (CHANGE_THE_LIST.includes(route))
      await this.call('list', {}, { timeoutMs: REMEMBER_TIMEOUT_MS }).catch(() => {});
    return routes[route].response === AgentInfo ? { ...reply, host: this.name } : reply;
  }

  /** Its agents, or those that were last seen there if it has not answered by `deadline`. */
  async survey(deadline: number): Promise<{ status: HostStatus; agents: AgentInfo[] }> {
    try {
      const agents = await this.call('list', {}, { timeoutMs: deadline - performance.now() });
      return { status: { state: 'connected', reason: null }, agents };
    } catch (error) {
      const status = statusAfter(codeOf(error) === 'timeout' ? this.transport.stalled() : error);
      return { status, agents: this.unreachableAgents(status.reason) };
    }
  }

  /** The agents of a list from the box, less those of its own hosts. */
  own(agents: AgentInfo[]): AgentInfo[] {
    return agents
      .filter(({ host }) => host === LOCAL_HOST)
      .map((agent) => ({ ...agent, host: this.name }));
  }

  /** Has the local broker keep a list from the box, if its members have changed. Gives `own`. */
  async remember(listed: AgentInfo[]): Promise<AgentInfo[]> {
    const agents = this.own(listed);
    const same = membersOf(agents) === membersOf(this.remembered);
    // A command can be of any length, and can hold a secret.
    this.remembered = agents.map((agent) => ({ ...agent, command: [], hold: null }));
    if (same) return agents;
    const request = { name: this.name, agents: this.remembered };
    await this.local
      .call('rememberAgents', request, { timeoutMs: REMEMBER_TIMEOUT_MS })
      .catch(() => {});
    return agents;
  }

  /** The agents that were last seen there. */
  unreachableAgents(reason: string | null): AgentInfo[] {
    return this.remembered.map((agent) => ({
      ...agent,
      status: 'unreachable',
      composer: 'none',
      exitCode: null,
      notice: reason,
    }));
  }

  /** The box's broker speaks of its agents by their bare names, and of paths on the box. */
  private attributed(error: unknown): unknown {
    const named = (message: string) => message.includes(this.transport.label);
    if (!(error instanceof AgentsError) || error instanceof LinkFailure || named(error.message))
      return error;
    const hint = error.hint?.replace(
      /\b(agents (?:rm|resume|kill|attach|read|explain|inbox) [\p{L}\p{M}\p{N}._-]*[\p{L}\p{M}\p{N}_])/gu,
      `$1@${this.name}`,
    );
    return new AgentsError(error.code, `on ${this.name}: ${error.message}`, hint);
  }
}

function membersOf(agents: AgentInfo[]): string {
  return JSON.stringify(agents.map(({ id, instance, name }) => [id, instance, name]));
}
