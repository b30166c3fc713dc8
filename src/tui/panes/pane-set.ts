import type { LiveFleet } from '../../client/live-fleet';
import type { AgentInfo } from '../../protocol/agent';
import type { Rect } from '../../terminal/grid';
import { AttachedProcesses } from './attached';
import { Pane, type PaneListener, type Role } from './pane';

/** The panes that are on the screen. No other agent is subscribed to. */
export class PaneSet {
  focused?: Pane;
  readonly attached = new AttachedProcesses();
  private readonly byId = new Map<string, Pane>();

  constructor(
    private readonly live: LiveFleet,
    private readonly role: Role,
    private readonly listener: PaneListener,
  ) {}

  get all(): Iterable<Pane> {
    return this.byId.values();
  }

  of(agent: AgentInfo | undefined): Pane | undefined {
    return agent && this.byId.get(agent.id);
  }

  /** Opens, moves and closes panes, at once, so that the very next key finds its pane. */
  show(places: { agent: AgentInfo; rect: Rect }[], focus?: AgentInfo, attended = false): void {
    for (const [id, pane] of this.byId) {
      const agent = places.find((place) => place.agent.id === id)?.agent;
      if (agent && this.suits(pane, agent)) continue;
      pane.setFocus(false, false);
      pane.close();
      this.byId.delete(id);
    }
    for (const { agent, rect } of places) {
      const pane = this.of(agent) ?? this.open(agent, rect);
      // What is remembered of a box may be a process that this session has never shown.
      if (pane.role !== 'watch' && agent.status !== 'unreachable') this.attached.attach(agent);
      pane.update(agent, rect);
      pane.setFocus(agent === focus, agent === focus && attended);
    }
    this.focused = this.of(focus);
  }

  close(): void {
    for (const pane of this.all) pane.close();
    this.byId.clear();
    this.focused = undefined;
  }

  private suits({ agent: { instance }, role, broker }: Pane, agent: AgentInfo): boolean {
    const sameWay = broker === this.live.brokerOf(agent);
    return sameWay && agent.instance === instance && this.roleFor(agent) === role;
  }

  private roleFor(agent: AgentInfo): Role {
    return this.attached.allows(agent) ? this.role : 'watch';
  }

  private open(agent: AgentInfo, rect: Rect): Pane {
    const pane = new Pane(
      agent,
      rect,
      this.roleFor(agent),
      this.live.brokerOf(agent),
      this.listener,
    );
    this.byId.set(agent.id, pane);
    return pane;
  }
}
