import { basename } from 'node:path';
import { type Address, formatAddress } from '../../protocol/address';
import type { AgentInfo } from '../../protocol/agent';
import { MAX_AGENTS } from '../../protocol/limits';
import { Arrangement, type SavedLayout } from './arrangement';
import { Board } from './board';
import type { Rect } from './rect';
import { type Split, splitsAmong } from './splits';

export interface Project {
  name: string;
  agents: AgentInfo[];
}

/** A tab for all agents and one for each project, each with its own layout and focus. No I/O. */
export class Tabs {
  /** By name, so that none moves when an agent comes or goes. */
  projects: Project[] = [];
  /** The project that shows, or null for all. */
  current: string | null;
  private readonly all: Board;
  private readonly boards: Map<string, Board>;
  private splits: Split[];
  /** Splits whose agent is being started, by its address. */
  private readonly expected = new Map<string, Omit<Split, 'id'>>();
  private projectOfId = new Map<string, string>();
  private area: Rect = { x: 0, y: 0, cols: 0, rows: 0 };

  constructor(saved: SavedLayout) {
    this.all = new Board(Arrangement.parse(saved));
    this.boards = new Map(
      saved.projects.map(([name, arrangement]) => [name, new Board(arrangement)]),
    );
    this.current = saved.tab;
    this.splits = saved.splits;
  }

  /** Every agent, in the person's order. */
  get agents(): AgentInfo[] {
    return this.all.agents;
  }

  get board(): Board {
    if (this.current === null) return this.all;
    const board = this.boards.get(this.current) ?? new Board(Arrangement.parse({}));
    this.boards.set(this.current, board);
    return board;
  }

  get saved() {
    const projects = [...this.boards].map(([name, { arrangement }]): [string, Arrangement] => [
      name,
      arrangement,
    ]);
    const { current: tab, splits } = this;
    return { ...this.all.arrangement, tab, projects: projects.slice(-MAX_AGENTS), splits };
  }

  /** Call after any change. `areaFor` is asked once the agents and projects are known. */
  update(agents: AgentInfo[], areaFor: () => Rect): void {
    const before = this.board.focused?.id ?? this.board.arrangement.focus;
    for (const agent of this.expected.size ? agents : []) {
      const split = this.expected.get(formatAddress(agent));
      if (split && !this.splits.some(({ id }) => id === agent.id))
        this.splits = [...this.splits, { ...split, id: agent.id }].slice(-MAX_AGENTS);
    }
    this.all.update(agents, this.area, this.splits);
    this.group();
    // Keys stay with the focused pane when a `cd` takes it to another project.
    const home = this.projectOfId.get(before ?? '');
    const moved = this.current !== null && home !== undefined && home !== this.current;
    if (moved) this.current = home;
    if (!this.projects.some(({ name }) => name === this.current)) this.current = null;
    if (moved) this.board.keepFocus(before);
    this.area = areaFor();
    this.updateBoard();
  }

  /** A shell stays in the project of the agent that it is beside. */
  projectOf({ id }: AgentInfo): string {
    return this.projectOfId.get(id) ?? '';
  }

  show(project: string | null): void {
    this.current = project;
    this.updateBoard();
    this.board.focus(this.board.focused?.id);
  }

  turn(step: number): void {
    const names = [null, ...this.projects.map(({ name }) => name)];
    this.show(names.at((names.indexOf(this.current) + step) % names.length) ?? null);
  }

  /** Focuses an agent, in its project's tab if the current one does not have it. */
  goTo(id: string): void {
    const project = this.projectOfId.get(id);
    if (project !== undefined && this.current !== null && this.current !== project) {
      this.current = project;
      this.updateBoard();
    }
    this.board.focus(id);
  }

  /** The agent that `start` makes goes beside another from its first frame on. */
  async split(
    address: Address,
    of: AgentInfo,
    side: Split['side'],
    start: () => Promise<void>,
  ): Promise<void> {
    this.expected.set(formatAddress(address), { of: of.id, side, share: 0.5 });
    await start().finally(() => this.expected.delete(formatAddress(address)));
  }

  /** Whether it was opened beside another agent, and so closes when it exits. */
  isSplit(agent: AgentInfo): boolean {
    return this.splits.some(({ id }) => id === agent.id);
  }

  isStarting(agent: AgentInfo): boolean {
    return this.expected.has(formatAddress(agent));
  }

  private group(): void {
    const { agents } = this;
    const places = new Map(agents.map(({ id }, place) => [id, place]));
    const { rootOf } = splitsAmong(this.splits, (id) => places.has(id));
    const groups = new Map<string, AgentInfo[]>();
    this.projectOfId = new Map();
    const placeOf = ({ id }: AgentInfo) => places.get(rootOf(id)) ?? 0;
    for (const agent of agents.toSorted((a, b) => placeOf(a) - placeOf(b))) {
      const { project, cwd, host } = agents[placeOf(agent)] ?? agent;
      // An older broker names no project.
      const name = project ?? (basename(cwd) || host);
      this.projectOfId.set(agent.id, name);
      groups.set(name, [...(groups.get(name) ?? []), agent]);
    }
    this.projects = [...groups.keys()]
      .sort()
      .map((name) => ({ name, agents: groups.get(name) ?? [] }));
  }

  private updateBoard(): void {
    const own = this.projects.find(({ name }) => name === this.current)?.agents;
    this.board.update(
      own?.toSorted((a, b) => a.createdAt - b.createdAt) ?? this.agents,
      this.area,
      this.splits,
    );
  }
}
