import { LOCAL_HOST } from '../../../protocol/address';
import type { HostStatus } from '../../../protocol/host';
import type { Request } from '../../../protocol/routes';
import type { TerminalFacts } from '../../../protocol/routes/broker';
import type { Agent } from '../../agent';
import type { AgentRecord } from '../../agent-record';
import { AttachedHooks } from '../../hooks/attached-hooks';
import type { Keeper } from '../../keeper/keeper';
import { JournalFolder, KeptAgent, type KeptJournal } from '../../keeper/kept-agent';
import { takeOver } from '../../keeper/take-over';
import { spawnAgent, type LaunchContext } from '../../launcher';
import { logged } from '../../log';
import { PtySource } from '../../pty/pty-source';
import type { Store } from '../../store/store';
import type { Host } from '../host';

export interface LocalContext extends LaunchContext {
  readonly keeper: Keeper;
  readonly store: Store;
  describeTerminal(facts: TerminalFacts): void;
}

/** This machine, where each agent runs on a PTY of ours. */
export class LocalHost implements Host {
  readonly name = LOCAL_HOST;
  readonly status: HostStatus = { state: 'connected', reason: null };
  readonly problem = undefined;
  readonly lacks = { move: 'runs here already' };
  private readonly journals: JournalFolder;
  /** By instance. */
  private readonly kept = new Map<string, KeptAgent>();
  private stopping = false;

  constructor(private readonly context: LocalContext) {
    this.journals = new JournalFolder(context.home, () => context.config);
  }

  start(): void {
    const { context, journals } = this;
    const { registry, agentStore } = context;
    takeOver(agentStore.load(), {
      journals,
      adopt: (record, source, earlier) => this.clearUpAfter(context.adopt(record, source, earlier)),
      keep: (agent, source, journal) => this.keep(agent, source, journal),
      describeTerminal: (facts) => context.describeTerminal(facts),
    });
    for (const agent of this.agents) {
      const hooks = new AttachedHooks(context, agent.instance);
      // What a lost agent has left behind may hold a sign-in, which closing saves.
      if (agent.source || agent.survivors.pid) hooks.follow(agent);
      else hooks.close();
    }
    this.checkJournals();
    context.liveConfig.on('change', () => this.checkJournals());
    context.store.on('restore', () => {
      this.checkJournals();
      for (const { hooks } of this.agents) hooks?.restore();
    });
    registry.prependListener('added', (agent) => {
      if (agent.host === this && agent.source instanceof PtySource)
        this.keep(this.clearUpAfter(agent), agent.source);
    });
  }

  /** Before a restart. False if the disk would not take it all. */
  checkpoint(): boolean {
    return [...this.kept.values()].every((kept) => kept.checkpoint());
  }

  catchUp(): Promise<void> {
    return Promise.resolve();
  }

  async spawn(request: Request<'spawn'>, signal: AbortSignal): Promise<string> {
    return (await spawnAgent(this.context, request, signal)).id;
  }

  save(record: AgentRecord): Promise<void> {
    this.kept.get(record.instance)?.note();
    return this.context.agentStore.save(record);
  }

  forget(id: string): Promise<void> {
    return this.context.agentStore.forget(id);
  }

  /** Ends the agents, and leaves them stored as `gone`. */
  async stop(): Promise<void> {
    const { agents } = this;
    this.stopping = true;
    const journals = [...this.kept.values()].map((kept) => kept.finishJournal());
    this.context.agentStore.close(agents);
    const running = agents.filter(({ source }) => source);
    await Promise.all(
      running.map((agent) => agent.kill({ isShutdown: true }).catch(logged('ending an agent'))),
    );
    await Promise.all(journals);
  }

  private get agents(): Agent[] {
    return this.context.registry.all().filter(({ host }) => host === this);
  }

  private keep(agent: Agent, source: PtySource, journal?: KeptJournal): void {
    const kept = new KeptAgent(agent, source, this.context.keeper, this.journals, journal);
    const release = () => this.kept.delete(agent.instance) && kept.release();
    this.kept.set(agent.instance, kept);
    this.context.agentStore.follow(agent, release);
    agent.once('dispose', release);
  }

  private clearUpAfter(agent: Agent): Agent {
    return agent.once('dispose', () => this.stopping || this.journals.remove(agent.instance));
  }

  private checkJournals(): void {
    this.journals.removeAllBut(this.agents.map(({ instance }) => instance));
    for (const kept of this.kept.values()) kept.checkJournal();
  }
}
