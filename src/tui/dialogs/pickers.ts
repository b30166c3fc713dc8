import { formatAddress } from '../../protocol/address';
import type { AgentInfo } from '../../protocol/agent';
import { type Span, column, widthOf } from '../chrome/line';
import { statusSpan } from '../chrome/status';
import type { Filter } from '../layout/arrangement';
import { shortenHome } from '../programs';
import type { Session } from '../session';
import { type Choice, Picker } from './picker';

/** Below this width the list leaves out the host and the kind, which a filter still finds. */
const ROOMY_COLS = 70;
const LONGEST_CELL = 24;
const STATUS_COLS = 14;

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

export function agentList(session: Session): Picker {
  const { board, settings } = session;
  const choices = (): Choice[] => {
    const cell = (field: 'name' | 'host' | 'kind', agent: AgentInfo, most = LONGEST_CELL) => {
      const widest = Math.max(...board.agents.map((other) => widthOf([{ text: other[field] }])));
      return `${column(agent[field], Math.min(widest, most), settings.theme.glyphs.ellipsis)}  `;
    };
    return board.agents.map((agent) => ({
      id: agent.id,
      text: `${formatAddress(agent)} ${agent.host} ${agent.kind} ${agent.status} ${shortenHome(agent.cwd)}`,
      pick: () => board.focus(agent.id),
      row: (width) => {
        const status = statusSpan(agent.status, agent.exitCode, settings.theme);
        const left: Span[] = [
          { text: cell('name', agent, Math.min(LONGEST_CELL, Math.floor(width / 3))) },
          {
            text: width < ROOMY_COLS ? '' : cell('host', agent) + cell('kind', agent),
            tone: 'quiet',
          },
          { ...status, text: status.text.padEnd(STATUS_COLS) },
          { text: `${age(agent.since).padStart(3)}  `, tone: 'quiet' },
          { text: agent.held ? `${agent.held} held  ` : '', tone: 'warning' },
          { text: board.shown.includes(agent) ? '' : 'hidden  ', tone: 'quiet' },
          { text: shortenHome(agent.cwd), tone: 'quiet' },
        ];
        return { left };
      },
    }));
  };
  return new Picker(session, {
    title: 'Agents',
    cols: 110,
    mostRows: Infinity,
    choices,
    wholeWords: true,
  });
}

export function palette(session: Session): Picker {
  const { board, settings } = session;
  const choices = (): Choice[] => [
    ...settings.keymap.actions.map(({ name, title, run }) => ({
      id: `action ${name}`,
      text: `${title} ${name}`,
      pick: () => run(session),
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
  return new Picker(session, { title: 'Palette', cols: 64, mostRows: 14, choices });
}

const FILTER_FIELDS = { host: 'host', cwd: 'folder', status: 'status' };

export function filterPicker(session: Session): Picker {
  const { board } = session;
  const choice = (text: string, filter: Filter | null, count: number): Choice => ({
    id: text,
    text,
    pick: () => board.setFilter(filter),
    row: () => ({ left: [{ text }], right: [{ text: ` ${count}`, tone: 'quiet' }] }),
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
  return new Picker(session, {
    title: 'Show only',
    cols: 64,
    mostRows: 14,
    choices,
    wholeWords: true,
  });
}
