import { LOCAL_HOST } from '../../../protocol/address';
import type { HostStatus } from '../../../protocol/host';
import type { Request } from '../../../protocol/routes';
import type { AgentRecord } from '../../agent-record';
import { LaunchFolder } from '../../hooks/launch-folder';
import { spawnAgent, type LaunchContext } from '../../launcher';
import { logged } from '../../log';
import type { Host } from '../host';

/** This machine, where each agent runs on a PTY of ours. */
export class LocalHost implements Host {
  readonly name = LOCAL_HOST;
  readonly status: HostStatus = { state: 'connected', reason: null };
  readonly problem = undefined;
  readonly lacks = {};

  constructor(private readonly context: LaunchContext) {}

  start(): void {
    const { context } = this;
    const { registry, agentStore, home } = context;
    registry.prependListener('added', (agent) => agent.host === this && agentStore.follow(agent));
    for (const { record, screen } of agentStore.load()) {
      const agent = context.adopt({ ...record, size: screen?.size ?? record.size });
      if (screen) agent.screen.write(screen.data);
      // A broker that crashed has left it behind.
      agent.once('dispose', () => new LaunchFolder(home, record.instance).remove());
    }
  }

  catchUp(): Promise<void> {
    return Promise.resolve();
  }

  async spawn(request: Request<'spawn'>, signal: AbortSignal): Promise<string> {
    return (await spawnAgent(this.context, request, signal)).id;
  }

  save(record: AgentRecord): Promise<void> {
    return this.context.agentStore.save(record);
  }

  forget(id: string): Promise<void> {
    return this.context.agentStore.forget(id);
  }

  /** Ends the agents, and leaves them stored as `gone`. */
  async stop(): Promise<void> {
    const agents = this.context.registry.all().filter(({ host }) => host === this);
    this.context.agentStore.close(agents);
    const running = agents.filter(({ source }) => source);
    await Promise.all(
      running.map((agent) => agent.kill({ isShutdown: true }).catch(logged('ending an agent'))),
    );
  }
}
