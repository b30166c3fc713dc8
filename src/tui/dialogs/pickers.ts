import { formatAddress } from '../../protocol/address';
import { tailOf } from '../chrome/line';
import { statusSpan } from '../chrome/status';
import type { Filter } from '../layout/arrangement';
import { shortenHome } from '../programs';
import type { Session } from '../session';
import { type Choice, Picker } from './picker';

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
  const { board, settings } = session;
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
  return new Picker(session, {
    title: 'Show only',
    cols: 64,
    mostRows: 14,
    choices,
    wholeWords: true,
  });
}
