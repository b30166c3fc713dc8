import { formatAddress } from '../../protocol/address';
import type { AgentInfo } from '../../protocol/agent';
import { textWidth } from '../../terminal/widths';
import { type Span, column, tailOf, widthOf } from '../chrome/line';
import { statusSpan } from '../chrome/status';
import type { Needs } from '../context';
import type { Filter } from '../layout/arrangement';
import { shortenHome } from '../programs';
import { type Choice, Picker } from './picker';

export function palette(ui: Needs<'board'>, run: (action: string) => void): Picker {
  const { board, settings } = ui;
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
    ...board.agents.map((agent) => ({
      id: agent.id,
      text: formatAddress(agent),
      pick: () => board.focus(agent.id),
      row: () => ({
        left: [{ text: 'go to ', tone: 'quiet' as const }, { text: formatAddress(agent) }],
        right: [statusSpan(agent.status, agent.exitCode, settings.theme)],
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

function age(since: number): string {
  const seconds = Math.max(0, Date.now() - since) / 1000;
  const units = [
    [86_400, 'd'],
    [3600, 'h'],
    [60, 'm'],
  ] as const;
  const [length, unit] = units.find(([length]) => seconds >= length) ?? [1, 's'];
  return `${Math.floor(seconds / length)}${unit}`;
}

/** Gives a function for each agent's row, with the columns measured once. */
function rowsOf({ board, settings }: Needs<'board'>): (agent: AgentInfo, width: number) => Span[] {
  const { theme } = settings;
  const { ellipsis } = theme.glyphs;
  const statusOf = ({ status, exitCode }: AgentInfo) => statusSpan(status, exitCode, theme);
  /** A column is as wide as its widest cell, and takes no room if all are empty. */
  const cells = (textOf: (agent: AgentInfo) => string) => {
    const widest = Math.max(...[...new Set(board.agents.map(textOf))].map(textWidth));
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
      { text: `${age(agent.since).padStart(3)}  `, tone: 'quiet' },
      { text: held(agent), tone: 'warning' },
      { text: board.shown.includes(agent) ? '' : 'hidden  ', tone: 'quiet' },
    ];
    const room = width - widthOf(spans);
    const folder = room < SHORTEST_FOLDER ? '' : tailOf(shortenHome(agent.cwd), room, ellipsis);
    return [...spans, { text: folder, tone: 'quiet' }];
  };
}

export function agentList(ui: Needs<'board'>): Picker {
  const { board } = ui;
  const choices = () => {
    const rowOf = rowsOf(ui);
    return board.agents.map((agent) => {
      const { host, kind, status, cwd, branch, held } = agent;
      const facts = [host, kind, status, shortenHome(cwd), branch, held ? 'held' : ''];
      return {
        id: agent.id,
        text: [formatAddress(agent), ...facts].join(' '),
        pick: () => board.focus(agent.id),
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
