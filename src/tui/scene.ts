// What the session looks like, apart from the panes' own cells.
import { formatAddress } from '../protocol/address';
import type { AgentInfo, Size } from '../protocol/agent';
import { shownStatus } from '../protocol/status';
import type { Rect } from '../terminal/grid';
import { runAction } from './actions';
import type { Frame } from './chrome/frame';
import { type Row, type Span, clickIn, padded, widthOf } from './chrome/line';
import { paneFrame } from './chrome/pane-border';
import { needOf, needingAttention, statusSpan } from './chrome/status';
import { type StatusLine, type Tab, statusRow } from './chrome/status-line';
import type { Theme } from './chrome/theme';
import { DIALOG_EDGES, type Dialog, dialogFrame, roomFor } from './dialogs/dialog';
import { Help } from './dialogs/help';
import { hostNotes } from './hosts';
import { type Point, contains } from './layout/rect';
import { noteOf, urgentNote } from './panes/note';
import { shortenHome } from './programs';
import type { Session } from './session';

/** With room for this many rows, a dialog also has a blank one above and below. */
const AIRY_ROWS = 15;

/** Rows, and where they go. */
export interface Block {
  rect: Rect;
  rows: Row[];
}

/** Something drawn over the panes. */
export interface Overlay {
  rect: Rect;
  frame?: Frame;
  body: Block;
  /** It fills the screen, and so is drawn without Ink. */
  large?: boolean;
  /** A modal one has the keyboard, so the pane's cursor is hidden. */
  modal: boolean;
  staleAt?: number;
}

export interface Scene {
  size: Size;
  theme: Theme;
  borders: { rect: Rect; frame: Frame }[];
  /** The status line and the sidebar. */
  bars: Block[];
  overlay: Overlay | undefined;
  /** When it will look different though nothing happens, because an age ticks over. */
  staleAt: number;
}

export function sceneOf(session: Session, now = Date.now()): Scene {
  const { bare } = session.options;
  const { status, sidebar } = session.regions;
  const side = sidebar && { rect: sidebar, ...session.sidebar.draw(sidebar, now) };
  const overlay = dialogOf(session) ?? (bare ? bannerOf(session) : undefined);
  return {
    size: session.tty.size,
    theme: session.settings.theme,
    borders: bare ? [] : bordersOf(session),
    bars: [status && { rect: status, rows: [statusOf(session, status)] }, side].filter(
      (bar) => !!bar,
    ),
    overlay,
    staleAt: Math.min(side?.staleAt ?? Infinity, overlay?.staleAt ?? Infinity),
  };
}

/** A border has room to say how a failed process ended. */
function borderStatus(agent: AgentInfo, theme: Theme): Span {
  const span = statusSpan(agent, theme);
  if (agent.status !== 'exited' || shownStatus(agent) !== 'failed') return span;
  return { ...span, text: `${span.text}, exited ${agent.exitCode ?? ''}`.trimEnd() };
}

function bordersOf(session: Session): Scene['borders'] {
  const { board, panes } = session;
  return board.tiles.map(({ agent, number, rect }) => {
    const { held, branch } = agent;
    const pane = panes.of(agent);
    const note = pane && noteOf(pane, session);
    const focused = agent === board.focused;
    const border = {
      cols: rect.cols,
      number,
      address: formatAddress(agent),
      status: borderStatus(
        focused && session.attended ? { ...agent, alert: null } : agent,
        session.settings.theme,
      ),
      need: needOf(agent),
      held,
      escalated: agent.hold?.escalated ?? false,
      covered: session.dialog !== undefined,
      branch,
      focused,
      note,
    };
    return { rect, frame: paneFrame(border, session.settings.theme) };
  });
}

function statusOf(session: Session, area: Rect): Row {
  const { board, tabs, settings, toast } = session;
  const { layout, filter } = board.arrangement;
  const hidden = board.agents.length - board.shown.length;
  const facts = [
    board.zoomed ? 'zoomed' : layout !== 'grid' && layout,
    filter && `only ${shortenHome(filter.value)}`,
    hidden && `${hidden} hidden`,
  ];
  const tab = (project: string | null, agents: AgentInfo[]): Tab => ({
    name: project ?? 'all',
    agents,
    current: project === tabs.current,
    click: () => {
      session.closeDialogs();
      tabs.show(project);
    },
  });
  const several = tabs.projects.length > 1 || tabs.current !== null;
  const line: StatusLine = {
    width: area.cols,
    tabs: several
      ? [tab(null, tabs.agents), ...tabs.projects.map(({ name, agents }) => tab(name, agents))]
      : [],
    run: (action) => {
      session.closeDialogs();
      runAction(session, action);
    },
    page: board.page,
    pages: board.pages,
    facts: facts.filter((fact) => typeof fact === 'string'),
    hosts: hostNotes(session),
    waiting: needingAttention(tabs.agents).length,
    helpKey: settings.keymap.label('help'),
    attentionKey: settings.keymap.label('attention'),
    toast: toast ?? settings.problem,
  };
  return statusRow(line, settings.theme);
}

function dialogOf(session: Session): Overlay | undefined {
  const { prefix } = session;
  const area = session.regions.dialogs;
  const paused = prefix.state === 'paused';
  const dialog: Dialog | undefined = paused
    ? new Help(session, true)
    : (session.dialog ?? session.welcome);
  if (!dialog) return undefined;
  const room = roomFor(dialog, area);
  const view = dialog.render(room);
  if (!view) return undefined;
  const large = dialog.cols === Infinity;
  const airy = room.rows >= Math.max(AIRY_ROWS, view.rows.length + 2);
  const rows = large ? padded(view.rows, room.rows) : airy ? [{}, ...view.rows, {}] : view.rows;
  const size = { cols: room.cols + DIALOG_EDGES.cols, rows: rows.length + DIALOG_EDGES.rows };
  const x = area.x + Math.floor((area.cols - size.cols) / 2);
  const y = area.y + Math.max(0, Math.floor((area.rows - size.rows) / (paused ? 1 : 2)));
  return {
    rect: { x, y, ...size },
    frame: dialogFrame(view, size.cols),
    body: {
      rect: { x: x + DIALOG_EDGES.cols / 2, y: y + 1, cols: room.cols, rows: rows.length },
      rows,
    },
    large,
    staleAt: view.staleAt,
    modal: true,
  };
}

/** A bare pane has no border and no status line, so what they would say covers its top corner. */
function bannerOf(session: Session): Overlay | undefined {
  const pane = session.panes.focused;
  const note = session.toast ?? (pane && urgentNote(pane, session)) ?? session.settings.problem;
  if (!note) return undefined;
  const spans = [{ text: ` ${note.text} `, inverse: true }];
  const { panes } = session.regions;
  const cols = Math.min(widthOf(spans), panes.cols);
  const rect = { x: panes.cols - cols, y: 0, cols, rows: 1 };
  return { rect, body: { rect, rows: [{ left: spans }] }, modal: false };
}

/** What a click does, if it is on a row that takes one. */
export function clickOn(
  { overlay, bars, theme }: Scene,
  point: Point,
  hasDialog: boolean,
): Row['click'] {
  // While a dialog is open, a stray click beside it must not close it.
  const block = (hasDialog && overlay ? [overlay.body] : [overlay?.body, ...bars]).find(
    (each) => each && contains(each.rect, point),
  );
  const row = block?.rows[point.y - block.rect.y];
  return block && row && clickIn(row, block.rect.cols, point.x - block.rect.x, theme);
}
