import type { AgentInfo } from '../../protocol/agent';
import type { Row } from '../chrome/line';
import { needCounts } from '../chrome/status';
import type { Theme } from '../chrome/theme';
import { clamp } from '../layout/rect';
import type { Project } from '../layout/tabs';

const PAGE = 10;
const STEPS: Record<string, number> = {
  ...{ Up: -1, k: -1, 'C-p': -1, PageUp: -PAGE, Home: -Infinity },
  ...{ Down: 1, j: 1, 'C-n': 1, PageDown: PAGE, End: Infinity },
};

interface Look {
  rows: number;
  rowsPerAgent: number;
  /** Whether a blank row parts the projects. */
  gaps: boolean;
  heading: (project: Project) => Row;
  agent: (agent: AgentInfo) => Row[];
}

/** The agents by project, as the sidebar and the overview list them. No status changes their order. */
export class AgentList {
  private chosenId?: string;
  /** Where the chosen agent was, for when it has gone. */
  private index = 0;
  private top = 0;
  /** The choice has moved, and may be out of view. */
  private moved = true;

  constructor(private readonly tabs: { readonly projects: Project[] }) {}

  /** Nobody takes the place of one that has gone: a key that was meant for it must not reach another. */
  get chosen(): AgentInfo | undefined {
    return this.agents.find(({ id }) => id === this.chosenId);
  }

  choose(agent: AgentInfo | undefined): void {
    this.moved ||= agent?.id !== this.chosenId;
    this.chosenId = agent?.id;
  }

  /** False if the key is not one that moves. */
  key(name: string): boolean {
    const step = STEPS[name];
    if (!step) return false;
    const { agents, chosen } = this;
    const index = chosen ? agents.indexOf(chosen) + step : this.index;
    this.choose(agents[clamp(index, 0, agents.length - 1)]);
    this.moved = true;
    return true;
  }

  scroll(rows: number): void {
    this.top += rows;
  }

  /** How many rows it would take to show all. */
  height(rowsPerAgent: number, gaps: boolean): number {
    const { length } = this.tabs.projects;
    return this.agents.length * rowsPerAgent + length + (gaps ? length - 1 : 0);
  }

  /** Only the rows in view are made, so a hundred agents cost no more than a dozen. */
  render(look: Look): { rows: Row[]; shown: AgentInfo[]; above: AgentInfo[]; below: AgentInfo[] } {
    let y = 0;
    const entries = this.tabs.projects.flatMap((project, index) => {
      const gap = look.gaps && index ? [{}] : [];
      const heading = { agent: undefined, y, rows: () => [...gap, look.heading(project)] };
      y += gap.length + 1;
      const agents = project.agents.map((agent) => {
        y += look.rowsPerAgent;
        return { agent, y: y - look.rowsPerAgent, rows: () => look.agent(agent) };
      });
      return [heading, ...agents];
    });
    const { chosen } = this;
    const at = entries.find(({ agent }) => agent && agent === chosen)?.y;
    if (chosen) this.index = this.agents.indexOf(chosen);
    // One more above, which may be its project's heading.
    if (this.moved && at !== undefined)
      this.top = clamp(this.top, at + look.rowsPerAgent - look.rows, at - 1);
    this.moved = false;
    const top = (this.top = clamp(this.top, 0, y - look.rows));

    const inView = entries.filter(
      (entry, index) => (entries[index + 1]?.y ?? y) > top && entry.y < top + look.rows,
    );
    const skipped = top - (inView[0]?.y ?? top);
    const agentsOf = (some: typeof entries) => some.flatMap(({ agent }) => agent ?? []);
    return {
      rows: inView.flatMap((entry) => entry.rows()).slice(skipped, skipped + look.rows),
      shown: agentsOf(inView),
      above: agentsOf(entries.filter((entry) => entry.y < top - skipped)),
      below: agentsOf(entries.filter((entry) => entry.y >= top + look.rows)),
    };
  }

  private get agents(): AgentInfo[] {
    return this.tabs.projects.flatMap(({ agents }) => agents);
  }
}

/** A project's name and size, a rule, and how many in it need the person. */
export function headingRow({ name, agents }: Project, current: boolean, theme: Theme): Row {
  return {
    left: [
      { text: `${name} `, bold: true, tone: current ? 'accent' : 'plain' },
      { text: `${agents.length} `, tone: 'quiet' },
    ],
    fill: { text: theme.glyphs.rule, tone: 'quiet' },
    right: needCounts(agents, theme),
  };
}
