import { EventEmitter } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { deliveryOf } from '../agent/delivery';
import type { Config } from '../config/config';
import type { Home } from '../config/home';
import type { LiveConfig } from '../config/live-config';
import { AgentsError } from '../protocol/errors';
import type { Happening } from '../protocol/events';
import type { EventFrame } from '../protocol/frames';
import type { TerminalFacts } from '../protocol/routes/broker';
import { platform } from '../system/platform';
import { pollUntil } from '../system/wait';
import { Agent, type Earlier } from './agent';
import type { AgentRecord } from './agent-record';
import { Attachments } from './attachments';
import type { Keeper } from './keeper/keeper';
import { Mailbox } from './messages/mailbox';
import { Message } from './messages/message';
import { followConfig } from './follow-config';
import { EventCommands } from './history/event-commands';
import { EventLog } from './history/event-log';
import { viewOf } from './hosts/agent-view';
import { Hosts } from './hosts/hosts';
import { LocalHost } from './hosts/local/local-host';
import { logged } from './log';
import { Logins } from './login/logins';
import { Registry } from './registry';
import { Resumer } from './resume/resumer';
import type { Source } from './source';
import { AgentStore } from './store/agent-store';
import { SavedLayout } from './store/saved-layout';
import { Store } from './store/store';
import { ChangeWatch } from './worktrees/change-watch';
import { Merges } from './worktrees/merges';
import { Projects } from './worktrees/projects';
import { Trust } from './worktrees/trust';
import { TurnCheckpoints } from './worktrees/turn-checkpoints';
import { Workplaces } from './worktrees/workplaces';
import { Worktrees } from './worktrees/worktrees';

/** An agent that is older has been loaded or taken over, and not spawned. */
const STARTED_AT = Date.now();
/** How long a restart waits for the messages that are being typed. */
const DELIVERY_MS = 1500;

interface BrokerEvents {
  /** For the clients on the events socket, besides what the registry says. */
  announce: [frame: EventFrame];
  stopped: [];
}

/** The parts of one broker, and how they start and stop together. */
export class Broker extends EventEmitter<BrokerEvents> {
  readonly liveConfig: LiveConfig;
  readonly registry = new Registry((host): Error | undefined => this.hosts.find(host)?.problem);
  readonly resumer = new Resumer(this);
  readonly store: Store;
  readonly agentStore: AgentStore;
  readonly mailbox: Mailbox;
  readonly events: EventLog;
  private readonly eventCommands: EventCommands;
  readonly attachments: Attachments;
  readonly layout: SavedLayout;
  readonly hosts: Hosts;
  private readonly local: LocalHost;
  readonly logins: Logins;
  /** Whether the broker before this one was ended by `broker stop`. */
  readonly afterStop: boolean;
  readonly workplaces: Workplaces;
  readonly worktrees: Worktrees;
  readonly merges: Merges;
  readonly projects: Projects;
  readonly changeWatch: ChangeWatch;
  readonly checkpoints: TurnCheckpoints;
  /** Of the terminal that attached last. */
  private terminal: TerminalFacts = {};
  private readonly sessionWarning = [platform.sessionWarning() ?? []].flat();
  private stopping?: Promise<void>;

  constructor(
    readonly home: Home,
    readonly keeper: Keeper,
  ) {
    super();
    this.setMaxListeners(0);
    this.liveConfig = followConfig(home);
    this.store = new Store(home.state);
    this.eventCommands = new EventCommands(() => this.config.on, home.env);
    this.events = new EventLog(join(home.state, 'events'));
    this.events.on('event', (event) => this.eventCommands.run(event));
    this.agentStore = new AgentStore(this.store);
    this.mailbox = new Mailbox(this.store.collection('messages', Message));
    this.mailbox.on('change', (id) => {
      this.registry.find({ id })?.queueChanged();
      this.emit('announce', { type: 'changed', topic: 'messages' });
    });
    this.registry.on('removed', ({ id }) => this.mailbox.cancelQueue(id));
    this.attachments = new Attachments(join(home.state, 'attachments'));
    this.registry.on(
      'removed',
      ({ id }) => void this.attachments.remove(id).catch(logged('removing attachments')),
    );
    this.layout = new SavedLayout(this.store);
    this.logins = new Logins(home);
    this.workplaces = new Workplaces(this, new Trust(this.store));
    this.worktrees = new Worktrees(this, this.workplaces);
    this.merges = new Merges(this.store, this.workplaces, this.worktrees);
    this.projects = new Projects(this.registry, this.workplaces);
    this.checkpoints = new TurnCheckpoints(this, this.workplaces);
    this.changeWatch = new ChangeWatch(
      this.registry,
      this.workplaces,
      this.projects,
      this.checkpoints,
    );
    this.afterStop = existsSync(home.stopMark);
    rmSync(home.stopMark, { force: true });
    const hostsChanged = () => this.emit('announce', { type: 'changed', topic: 'hosts' });
    this.local = new LocalHost(this);
    this.hosts = new Hosts(this.local, this.store, {
      userKinds: () => this.config.kinds,
      scrollback: () => this.config.scrollback,
      adopt: (record, source) => {
        // One that has ended stays for a moment, and its name may be used again meanwhile.
        const ended = this.registry.find({ name: record.name, host: record.host });
        if (ended && ended.id !== record.id) this.registry.remove(ended);
        return viewOf(this.adopt(record, source), this.registry);
      },
      statusChanged: hostsChanged,
    });
    this.hosts.list.on('change', hostsChanged);
    this.hosts.start();
    this.worktrees.recover();
    this.merges.recover();
    const ids = new Set([...this.registry.all().map(({ id }) => id), ...this.agentStore.setAside]);
    this.mailbox.load(ids, ({ id, agentId }) => {
      const agent = this.registry.find({ id: agentId });
      return agent && deliveryOf(agent.state, id);
    });
    this.attachments.keepOnly(ids);
  }

  get config(): Config {
    return this.liveConfig.current;
  }

  /** What is wrong, although the broker runs. */
  get warnings(): string[] {
    const { problem } = this.liveConfig;
    const config = problem ? [`${problem.message} (the last good config stays in force)`] : [];
    return [...this.store.warnings, ...config, ...this.keeper.warnings, ...this.sessionWarning];
  }

  /** Makes an instance of an agent, in place of any earlier one with its id. */
  adopt(record: AgentRecord, source?: Source, earlier?: Earlier): Agent {
    const host = this.hosts.get(record.host);
    const agent: Agent = new Agent({
      record,
      host,
      source,
      earlier,
      mailbox: this.mailbox,
      config: () => this.config,
      // A late change to an instance that has been removed or replaced must not bring it back.
      save: async (changed) => {
        if (this.registry.has(agent)) await host.save(changed);
      },
    });
    Object.assign(agent.screen, this.terminal);
    const isNew = record.createdAt >= STARTED_AT && !this.registry.find({ id: record.id });
    this.registry.add(agent);
    const keep = (happening: Happening) => {
      const { name, id, project } = agent.info();
      this.events.append({ ...happening, agent: name, agentId: id, host: record.host, project });
    };
    if (isNew) keep({ type: 'spawned' });
    return agent.on('happened', keep);
  }

  /** Ends an agent and forgets it. Its held messages are cancelled only once that has worked. */
  async remove(agent: Agent): Promise<void> {
    agent.removing = true;
    try {
      await this.endAndForget(agent);
    } finally {
      agent.removing = false;
      this.mailbox.emit('change', agent.id);
    }
  }

  private async endAndForget(agent: Agent): Promise<void> {
    await agent.kill();
    await agent.host.forget(agent.id);
    const current = this.registry.find({ id: agent.id });
    if (current && current !== agent) {
      await current.update({});
      throw new AgentsError('conflict', `${agent.address} was resumed meanwhile`);
    }
    this.registry.remove(agent);
    await this.attachments.settledFor(agent.id);
    // It may have been saved again while its files were being removed.
    await agent.host.forget(agent.id);
  }

  describeTerminal(facts: TerminalFacts): void {
    Object.assign(this.terminal, facts);
    for (const agent of this.registry.all()) Object.assign(agent.screen, facts);
  }

  get isOpen(): boolean {
    return !this.stopping;
  }

  checkOpen(): void {
    if (!this.isOpen) throw new AgentsError('unreachable', 'the broker is stopping');
  }

  /** Resolves when the next broker would find all that this one knows. Otherwise it says why not. */
  async handOver(): Promise<void> {
    // The next broker could finish one too, but only this one knows that a write has been made.
    await pollUntil(() => !this.registry.all().some(({ state }) => state.delivery), DELIVERY_MS);
    await this.events.close();
    const isStored = await this.store.settled();
    this.checkOpen();
    if (!isStored || !this.local.checkpoint()) {
      throw new AgentsError(
        'storage',
        `the broker cannot write all that it knows to ${this.home.state}`,
        'Make room on that disk. The running broker carries on.',
      );
    }
    this.keeper.check();
  }

  /** Ends the local agents, and leaves them stored as `gone`. */
  stop(): Promise<void> {
    this.stopping ??= this.shutDown()
      .catch(logged('stopping'))
      .then(() => void this.emit('stopped'));
    return this.stopping;
  }

  private async shutDown(): Promise<void> {
    this.emit('announce', { type: 'stopping' });
    await this.keeper.end();
    const agents = this.registry.all();
    await Promise.all(this.hosts.all().map((host) => host.stop()));
    await this.worktrees.stop();
    await this.merges.stop();
    await this.store.settled();
    for (const agent of agents) agent.dispose();
    await Promise.all([this.events.close(), this.eventCommands.stop()]);
    await this.store.settled();
  }
}
