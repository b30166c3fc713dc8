import type { AgentInfo } from '../protocol/agent';
import { killOrRemove, reattach } from './agent-actions';
import { focusNextInNeed } from './attention';
import type { Needs, Parts, SessionOptions } from './context';
import { Diff } from './dialogs/diff';
import { Help } from './dialogs/help';
import { Inbox } from './dialogs/inbox';
import { Message } from './dialogs/message';
import { NewAgent } from './dialogs/new-agent';
import { agentList, filterPicker, palette } from './dialogs/pickers';
import { Rename } from './dialogs/small-dialogs';
import type { Binding } from './input/keymap';
import type { Direction } from './layout/rect';
import { copyModeOf, pasteBuffer } from './panes/copying';
import { pasteClipboardImage } from './panes/images';
import type { Pane } from './panes/pane';

/** The table hands each action and dialog its parts, so only it sees them all. */
type Everything = Needs<keyof Parts>;

export interface Action extends Omit<Binding, 'group'> {
  run: (ui: Everything) => void;
}

/** How far one key moves a border. Cells are about twice as tall as they are wide. */
const RESIZE_STEP = { cols: 4, rows: 2 };

const DIRECTIONS = [
  { side: 'left', arrow: 'Left', letter: 'h', axis: 'cols', sign: -1 },
  { side: 'down', arrow: 'Down', letter: 'j', axis: 'rows', sign: 1 },
  { side: 'up', arrow: 'Up', letter: 'k', axis: 'rows', sign: -1 },
  { side: 'right', arrow: 'Right', letter: 'l', axis: 'cols', sign: 1 },
] as const satisfies { side: Direction; [more: string]: unknown }[];

function action(
  name: string,
  keys: string[],
  title: string,
  run: Action['run'],
  more?: Partial<Action>,
): Action {
  return { name, keys, title, run, ...more };
}

function onAgent(run: (ui: Everything, agent: AgentInfo) => void): Action['run'] {
  return (ui) => ui.board.focused && run(ui, ui.board.focused);
}

function onPane(run: (ui: Everything, pane: Pane) => void): Action['run'] {
  return (ui) => ui.panes.focused && run(ui, ui.panes.focused);
}

/** The one table behind the key bindings, the help, the hints and the palette. */
export const ACTIONS: Record<string, Action[]> = {
  Agents: [
    action('new', ['c'], 'new agent', (s) => s.open(new NewAgent(s))),
    action('attention', ['a'], 'next agent that needs me', focusNextInNeed),
    action('inbox', ['i'], 'inbox', (s) => s.open(new Inbox(s))),
    action('list', ['b'], 'agent list', (s) => s.open(agentList(s))),
    action(
      'rename',
      [','],
      'rename',
      onAgent((s, agent) => s.open(new Rename(s, agent))),
    ),
  ],
  'This agent': [
    action(
      'message',
      ['m'],
      'message it, others or all',
      onAgent((s, agent) => s.open(new Message(s, agent))),
    ),
    action('paste', [']'], 'paste what was copied', pasteBuffer, { inDialog: true }),
    action('paste_image', ['v'], "paste the clipboard's image", onPane(pasteClipboardImage)),
    action('reattach', ['r'], 'reattach or resume', reattach),
    action('kill', ['x'], 'kill, or remove if exited', onAgent(killOrRemove)),
  ],
  Session: [
    action('palette', [':'], 'command palette', (s) =>
      s.open(palette(s, (name) => runAction(s, name))),
    ),
    action('help', ['?'], 'help', (s) => s.open(new Help(s))),
    action('redraw', ['C-l'], 'redraw', (s) => s.tty.emit('wiped')),
    action('detach', ['d'], 'detach', (s) =>
      s.end({ farewell: 'detached; the agents go on running' }),
    ),
  ],
  Look: [
    action('copy', ['[', 'PageUp'], 'copy mode', onPane(copyModeOf)),
    action(
      'search',
      ['/'],
      'search upwards',
      onPane((s, pane) => copyModeOf(s, pane).startSearch(true)),
    ),
    action(
      'diff',
      ['g'],
      'diff',
      onAgent((s, agent) => s.open(new Diff(s, agent))),
    ),
  ],
  Focus: [
    ...[1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) =>
      action(`focus_${n}`, [`${n}`], `focus pane ${n}`, (s) => s.board.focusNumber(n), {
        family: 'focus by number',
      }),
    ),
    ...DIRECTIONS.map(({ side, arrow, letter }) =>
      action(`focus_${side}`, [letter, arrow], `focus ${side}`, (s) => s.board.focusToward(side), {
        family: 'focus by direction',
      }),
    ),
    action('focus_next', ['o'], 'focus the next pane', (s) => s.board.focusNext(1), {
      family: 'focus next, last',
    }),
    action('focus_last', [';'], 'focus the last pane', (s) => s.board.focusPrevious(), {
      family: 'focus next, last',
    }),
    action('next_page', ['n'], 'next page', (s) => s.board.turnPage(1), {
      family: 'next, previous page',
    }),
    action('previous_page', ['p'], 'previous page', (s) => s.board.turnPage(-1), {
      family: 'next, previous page',
    }),
  ],
  Arrange: [
    action('zoom', ['z'], 'zoom', (s) => s.board.toggleZoom()),
    action('next_layout', ['Space'], 'next layout', (s) => s.board.nextLayout()),
    ...DIRECTIONS.map(({ side, letter }) =>
      action(
        `swap_${side}`,
        [letter.toUpperCase()],
        `swap ${side}`,
        (s) => s.board.swapToward(side),
        { family: 'swap by direction' },
      ),
    ),
    action('move_back', ['{'], 'move pane back', (s) => s.board.move(-1), {
      family: 'move back, forward',
    }),
    action('move_forward', ['}'], 'move pane forward', (s) => s.board.move(1), {
      family: 'move back, forward',
    }),
    action('promote', ['Enter'], 'make it the first pane', (s) => s.board.promote()),
    ...DIRECTIONS.map(({ side, arrow, axis, sign }) =>
      action(
        `resize_${side}`,
        [`C-${arrow}`, `S-${arrow}`],
        `resize ${side}`,
        (s) => s.board.resize(axis, sign * RESIZE_STEP[axis]),
        { family: 'resize', repeats: true },
      ),
    ),
    action('even', ['='], 'even out the sizes', (s) => s.board.evenOut()),
    action('hide', ['-'], 'hide this pane', (s) => s.board.hide(), { family: 'hide, show all' }),
    action('filter', ['f'], 'filter the grid', (s) => s.open(filterPicker(s))),
    action('show_all', ['+'], 'show every pane', (s) => s.board.showAll(), {
      family: 'hide, show all',
    }),
  ],
};

const ALL = Object.entries(ACTIONS).flatMap(([group, actions]) =>
  actions.map((action) => ({ ...action, group })),
);

export const ACTION_NAMES = ALL.map(({ name }) => name);

/** A bare session has no grid to act on, and one that only views changes no agent. */
export function actionsFor({ bare, view }: SessionOptions): Binding[] {
  const groups = ['Look', 'Session', ...(view ? [] : ['This agent'])];
  return ALL.filter(({ group }) => !bare || groups.includes(group));
}

export function runAction(ui: Everything, name: string): void {
  ALL.find((action) => action.name === name)?.run(ui);
}
