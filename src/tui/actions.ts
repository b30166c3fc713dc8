import type { Config } from '../config/config';
import type { AgentInfo } from '../protocol/agent';
import { continuePaused, killOrRemove, reattach } from './agent-actions';
import { focusNextInNeed } from './attention';
import { openBeside } from './beside';
import type { Needs, Parts, SessionOptions } from './context';
import { Help } from './dialogs/help';
import { Inbox } from './dialogs/inbox';
import { Message } from './dialogs/message';
import { NewAgent } from './dialogs/new-agent';
import { agentList, filterPicker, palette } from './dialogs/pickers';
import { Rename } from './dialogs/small-dialogs';
import type { Binding } from './input/keymap';
import type { Direction } from './layout/rect';
import { LEAST_COLS_FOR_SIDEBAR } from './layout/regions';
import { Overview } from './overview/overview';
import { Questions } from './overview/questions';
import { copyModeOf, pasteBuffer } from './panes/copying';
import { pasteClipboardImage } from './panes/images';
import type { Pane } from './panes/pane';
import { Review } from './review/review';
import { moveOver } from './tmux';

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

function turnTab(ui: Needs<'tabs'>, step: number): void {
  const { projects, current } = ui.tabs;
  if (projects.length > 1 || current !== null) ui.tabs.turn(step);
  else ui.say('there is no other project');
}

/** Says so if there is not. */
function hasRoomForSidebar(ui: Needs<'tty'>): boolean {
  const hasRoom = ui.tty.size.cols >= LEAST_COLS_FOR_SIDEBAR;
  const overview = ui.settings.keymap.label('overview');
  if (!hasRoom) ui.say(`no room for the sidebar; try ${overview}`);
  return hasRoom;
}

function toggleSidebar(ui: Needs<'sidebar' | 'regions' | 'tty'>): void {
  if (hasRoomForSidebar(ui)) ui.sidebar.wanted = !ui.regions.sidebar;
}

function chooseInSidebar(ui: Needs<'sidebar' | 'regions' | 'tty' | 'board'>): void {
  if (!hasRoomForSidebar(ui)) return;
  if (!ui.regions.sidebar) ui.sidebar.wanted = true;
  ui.sidebar.list.choose(ui.board.focused);
  ui.open(ui.sidebar);
}

/** The one table behind the key bindings, the help, the hints and the palette. */
export const ACTIONS: Record<string, Action[]> = {
  Agents: [
    action('new', ['c'], 'new agent', (ui) => ui.open(new NewAgent(ui))),
    action(
      'shell_right',
      ['%'],
      'shell beside it',
      onAgent((ui, agent) => openBeside(ui, agent, 'right')),
      { family: 'shell beside, below' },
    ),
    action(
      'shell_below',
      ['"'],
      'shell below it',
      onAgent((ui, agent) => openBeside(ui, agent, 'down')),
      { family: 'shell beside, below' },
    ),
    action('attention', ['a'], 'next agent that needs me', focusNextInNeed),
    action('questions', ['q'], 'open questions', (ui) => ui.open(new Questions(ui))),
    action('overview', ['w'], 'overview', (ui) => ui.open(new Overview(ui)), {
      family: 'overview, agent list',
    }),
    action('list', ['b'], 'agent list', (ui) => ui.open(agentList(ui)), {
      family: 'overview, agent list',
    }),
    action('inbox', ['i'], 'inbox', (ui) => ui.open(new Inbox(ui))),
    action(
      'rename',
      [','],
      'rename',
      onAgent((ui, agent) => ui.open(new Rename(ui, agent))),
      { family: 'rename, move from tmux' },
    ),
    action(
      'move_over',
      ['M'],
      'move it over from tmux',
      onAgent((ui, agent) => ui.attempt(moveOver(ui, agent))),
      { family: 'rename, move from tmux' },
    ),
  ],
  'This agent': [
    action(
      'message',
      ['m'],
      'message it, others or all',
      onAgent((ui, agent) => ui.open(new Message(ui, agent))),
    ),
    action('paste', [']'], 'paste what was copied', pasteBuffer, {
      inDialog: true,
      family: 'paste text, an image',
    }),
    action('paste_image', ['v'], "paste the clipboard's image", onPane(pasteClipboardImage), {
      family: 'paste text, an image',
    }),
    action('continue', ['C'], 'continue paused messages', onAgent(continuePaused)),
    action('reattach', ['r'], 'reattach or resume', reattach),
    action('kill', ['x'], 'kill, or remove if exited', onAgent(killOrRemove)),
  ],
  Session: [
    action('palette', [':'], 'command palette', (ui) =>
      ui.open(palette(ui, (name) => runAction(ui, name))),
    ),
    action('help', ['?'], 'help', (ui) => ui.open(new Help(ui))),
    action('redraw', ['C-l'], 'redraw', (ui) => ui.tty.emit('wiped')),
    action('detach', ['d'], 'detach', (ui) =>
      ui.end({ farewell: 'detached; the agents go on running' }),
    ),
  ],
  Look: [
    action('copy', ['[', 'PageUp'], 'copy mode', onPane(copyModeOf)),
    action(
      'search',
      ['/'],
      'search upwards',
      onPane((ui, pane) => copyModeOf(ui, pane).startSearch(true)),
    ),
    action(
      'diff',
      ['g'],
      'review its changes',
      onAgent((ui, agent) => ui.open(new Review(ui, agent))),
    ),
  ],
  Focus: [
    ...[1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) =>
      action(`focus_${n}`, [`${n}`], `focus pane ${n}`, (ui) => ui.board.focusNumber(n), {
        family: 'focus by number',
      }),
    ),
    ...DIRECTIONS.map(({ side, arrow, letter }) =>
      action(
        `focus_${side}`,
        [letter, arrow],
        `focus ${side}`,
        (ui) => ui.board.focusToward(side),
        {
          family: 'focus by direction',
        },
      ),
    ),
    action('focus_next', ['o'], 'focus the next pane', (ui) => ui.board.focusNext(1), {
      family: 'focus next, last',
    }),
    action('focus_last', [';'], 'focus the last pane', (ui) => ui.board.focusPrevious(), {
      family: 'focus next, last',
    }),
    action('next_page', ['n'], 'next page', (ui) => ui.board.turnPage(1), {
      family: 'next, previous page',
    }),
    action('previous_page', ['p'], 'previous page', (ui) => ui.board.turnPage(-1), {
      family: 'next, previous page',
    }),
    action('previous_project', ['('], 'previous project', (ui) => turnTab(ui, -1), {
      family: 'previous, next project',
    }),
    action('next_project', [')'], 'next project', (ui) => turnTab(ui, 1), {
      family: 'previous, next project',
    }),
  ],
  Arrange: [
    action('sidebar', ['s'], 'show or hide the sidebar', toggleSidebar, {
      family: 'sidebar, choose in it',
    }),
    action('sidebar_choose', ['S'], 'choose in the sidebar', chooseInSidebar, {
      family: 'sidebar, choose in it',
    }),
    action('zoom', ['z'], 'zoom', (ui) => ui.board.toggleZoom()),
    action('next_layout', ['Space'], 'next layout', (ui) => ui.board.nextLayout()),
    ...DIRECTIONS.map(({ side, letter }) =>
      action(
        `swap_${side}`,
        [letter.toUpperCase()],
        `swap ${side}`,
        (ui) => ui.board.swapToward(side),
        { family: 'swap by direction' },
      ),
    ),
    action('move_back', ['{'], 'move pane back', (ui) => ui.board.move(-1), {
      family: 'move back, forward',
    }),
    action('move_forward', ['}'], 'move pane forward', (ui) => ui.board.move(1), {
      family: 'move back, forward',
    }),
    action('promote', ['Enter'], 'make it the first pane', (ui) => ui.board.promote()),
    ...DIRECTIONS.map(({ side, arrow, axis, sign }) =>
      action(
        `resize_${side}`,
        [`C-${arrow}`, `S-${arrow}`],
        `resize ${side}`,
        (ui) => ui.board.resize(axis, sign * RESIZE_STEP[axis]),
        { family: 'resize', repeats: true },
      ),
    ),
    action('even', ['='], 'even out the sizes', (ui) => ui.board.evenOut()),
    action('hide', ['-'], 'hide this pane', (ui) => ui.board.hide(), { family: 'hide, show all' }),
    action('filter', ['f'], 'filter the grid', (ui) => ui.open(filterPicker(ui))),
    action('show_all', ['+'], 'show every pane', (ui) => ui.board.showAll(), {
      family: 'hide, show all',
    }),
  ],
};

const ALL = Object.entries(ACTIONS).flatMap(([group, actions]) =>
  actions.map((action) => ({ ...action, group })),
);

export const ACTION_NAMES = ALL.map(({ name }) => name);

/** The table, and the person's own `[commands]`. */
function withCommands(commands: Config['commands']): (Action & Binding)[] {
  const own = Object.entries(commands).map(([name, { key, command, side }]) => {
    const run = onAgent((ui, agent) => openBeside(ui, agent, side, { name, command }));
    return { ...action(`command ${name}`, key, name, run), group: 'Commands', isOwn: true };
  });
  return [...ALL, ...own];
}

/** A bare session has no grid to act on, and one that only views changes no agent. */
export function actionsFor(
  { bare, view }: SessionOptions,
  commands: Config['commands'],
): Binding[] {
  const groups = ['Look', 'Session', ...(view ? [] : ['This agent'])];
  return withCommands(commands).filter(({ group }) => !bare || groups.includes(group));
}

export function runAction(ui: Everything, name: string): void {
  withCommands(ui.settings.config.commands)
    .find((action) => action.name === name)
    ?.run(ui);
}
