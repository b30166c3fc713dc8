import { formatAddress } from '../../protocol/address';
import type { AgentInfo } from '../../protocol/agent';
import { formatAge } from '../../protocol/text';
import { textWidth } from '../../terminal/widths';
import { type Span, column, tailOf, widthOf } from '../chrome/line';
import { statusSpan } from '../chrome/status';
import type { Needs } from '../context';
import type { Filter } from '../layout/arrangement';
import { shortenHome } from '../programs';
import { type Choice, Picker } from './picker';

export function palette(ui: Needs<'tabs'>, run: (action: string) => void): Picker {
  const { tabs, settings } = ui;
  const choices = (): Choice[] => [
    ...settings.keymap.actions.map(({ name, title }) => ({
      id: `action ${name}`,
      text: `${title} ${name}`,
      pick: () => run(name),
      row: () => ({
        left: [{ text: title }],
        right: settings.keymap.keysOf(name).length
          ? [{ text: settings.keymap.label(name), tone: 'accent' as const }]
          : [],
      }),
    })),
    ...(tabs.projects.length > 1 ? tabs.projects : []).map(({ name }) => ({
      id: `project ${name}`,
      text: `project ${name}`,
      pick: () => tabs.show(name),
      row: () => ({ left: [{ text: 'project ', tone: 'quiet' as const }, { text: name }] }),
    })),
    ...tabs.agents.map((agent) => ({
      id: agent.id,
      text: formatAddress(agent),
      pick: () => tabs.goTo(agent.id),
      row: () => ({
        left: [{ text: 'go to ', tone: 'quiet' as const }, { text: formatAddress(agent) }],
        right: [statusSpan(agent, settings.theme)],
      }),
    })),
  ];
  return new Picker(ui, { title: 'Palette', cols: 64, mostRows: 14, choices });
}

const FILTER_FIELDS = { host: 'host', cwd: 'folder', status: 'status' };

export function filterPicker(ui: Needs<'board'>): Picker {
  const { board, settings } = ui;
  const choice = (text: string, filter: Filter | null, count: number): Choice => ({
    id: text,
    text,
    pick: () => board.setFilter(filter),
    row: (width) => {
      const [label = '', ...words] = text.split(' ');
      const room = width - `${label}  ${count}`.length;
      const value = tailOf(words.join(' '), room, settings.theme.glyphs.ellipsis);
      return {
        left: [{ text: `${label} ${value}` }],
        right: [{ text: `${count}`, tone: 'quiet' }],
      };
    },
  });
  const choices = () => [
    choice('everything', null, board.agents.length),
    ...(['host', 'cwd', 'status'] as const).flatMap((field) =>
      [...new Set(board.agents.map((agent) => agent[field]))].map((value) => {
        const count = board.agents.filter((agent) => agent[field] === value).length;
        return choice(`${FILTER_FIELDS[field]} ${shortenHome(value)}`, { field, value }, count);
      }),
    ),
  ];
  return new Picker(ui, {
    title: 'Show only',
    cols: 64,
    mostRows: 14,
    choices,
    wholeWords: true,
  });
}

/** Below this width the list leaves out the host and the kind, which a filter still finds. */
const ROOMY_COLS = 70;
const LONGEST_CELL = 24;
/** Less of a folder than this says nothing. */
const SHORTEST_FOLDER = 6;

/** Gives a function for each agent's row, with the columns measured once. */
function rowsOf({ tabs, settings }: Needs<'tabs'>): (agent: AgentInfo, width: number) => Span[] {
  const { theme } = settings;
  const { ellipsis } = theme.glyphs;
  const statusOf = (agent: AgentInfo) => statusSpan(agent, theme);
  /** A column is as wide as its widest cell, and takes no room if all are empty. */
  const cells = (textOf: (agent: AgentInfo) => string) => {
    const widest = Math.max(...[...new Set(tabs.agents.map(textOf))].map(textWidth));
    return (agent: AgentInfo, most = LONGEST_CELL) =>
      widest ? `${column(textOf(agent), Math.min(widest, most), ellipsis)}  ` : '';
  };
  const name = cells((agent) => agent.name);
  const host = cells((agent) => agent.host);
  const kind = cells((agent) => agent.kind);
  const status = cells((agent) => statusOf(agent).text);
  const held = cells((agent) => (agent.held ? `${agent.held} held` : ''));

  return (agent, width) => {
    const spans: Span[] = [
      { text: name(agent, Math.min(LONGEST_CELL, Math.floor(width / 4))) },
      { text: width < ROOMY_COLS ? '' : host(agent) + kind(agent), tone: 'quiet' },
      { ...statusOf(agent), text: status(agent) },
      { text: `${formatAge(Date.now() - agent.since).padStart(3)}  `, tone: 'quiet' },
      { text: held(agent), tone: 'warning' },
      {
        text:
          !tabs.board.agents.includes(agent) || tabs.board.shown.includes(agent) ? '' : 'hidden  ',
        tone: 'quiet',
      },
    ];
    const room = width - widthOf(spans);
    const folder = room < SHORTEST_FOLDER ? '' : tailOf(shortenHome(agent.cwd), room, ellipsis);
    return [...spans, { text: folder, tone: 'quiet' }];
  };
}

export function agentList(ui: Needs<'tabs'>): Picker {
  const { tabs } = ui;
  const choices = () => {
    const rowOf = rowsOf(ui);
    return tabs.agents.map((agent) => {
      const { host, kind, status, cwd, branch, held } = agent;
      const facts = [host, kind, status, shortenHome(cwd), branch, held ? 'held' : ''];
      return {
        id: agent.id,
        text: [formatAddress(agent), ...facts].join(' '),
        pick: () => tabs.goTo(agent.id),
        row: (width: number) => ({ left: rowOf(agent, width) }),
      };
    });
  };
  return new Picker(ui, {
    title: 'Agents',
    cols: 110,
    mostRows: Infinity,
    choices,
    wholeWords: true,
  });
}
