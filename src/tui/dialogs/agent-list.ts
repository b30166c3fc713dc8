import { formatAddress } from '../../protocol/address';
import type { AgentInfo } from '../../protocol/agent';
import { textWidth } from '../../terminal/widths';
import { type Span, column, tailOf, widthOf } from '../chrome/line';
import { statusSpan } from '../chrome/status';
import { shortenHome } from '../programs';
import type { Session } from '../session';
import { Picker } from './picker';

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
function rowsOf({ board, settings }: Session): (agent: AgentInfo, width: number) => Span[] {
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

export function agentList(session: Session): Picker {
  const { board } = session;
  const choices = () => {
    const rowOf = rowsOf(session);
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
  return new Picker(session, {
    title: 'Agents',
    cols: 110,
    mostRows: Infinity,
    choices,
    wholeWords: true,
  });
}
