// What the session looks like, apart from the panes' own cells.
import type { ReactNode } from 'react';
import { formatAddress } from '../protocol/address';
import type { Size } from '../protocol/agent';
import type { Grid, Rect } from '../terminal/grid';
import { needingAttention } from './attention';
import { Line, widthOf } from './chrome/line';
import type { PaneBorderProps } from './chrome/pane-border';
import type { StatusLineProps } from './chrome/status-line';
import type { Theme } from './chrome/theme';
import { DIALOG_EDGES, type Dialog, roomFor } from './dialogs/dialog';
import { Help } from './dialogs/help';
import { hostNotes } from './hosts';
import type { Point } from './layout/rect';
import { noteOf, urgentNote } from './panes/note';
import { shortenHome } from './programs';
import type { Session } from './session';

/** Something drawn over the panes. */
export interface Overlay {
  tree: ReactNode;
  cols: number;
  /** A modal one has the keyboard, so the pane's cursor is hidden. */
  modal: boolean;
  place(size: Size): Point;
  /** Adds what is too much text for Ink. */
  paint?(picture: Grid): void;
}

export interface Scene {
  size: Size;
  theme: Theme;
  borders: ({ rect: Rect } & Omit<PaneBorderProps, 'cols'>)[];
  status: ({ rect: Rect } & StatusLineProps) | undefined;
  overlay: Overlay | undefined;
}

export function sceneOf(session: Session): Scene {
  const { size } = session.tty;
  const { bare } = session.options;
  const { status } = session.regions;
  return {
    size,
    theme: session.settings.theme,
    borders: bare ? [] : bordersOf(session),
    status: status && { rect: status, ...statusOf(session, status) },
    overlay: dialogOf(session) ?? (bare ? bannerOf(session) : undefined),
  };
}

function bordersOf(session: Session): Scene['borders'] {
  const { board, panes } = session;
  return board.tiles.map(({ agent, number, rect }) => {
    const { status, exitCode, held, branch } = agent;
    const pane = panes.of(agent);
    const note = pane && noteOf(pane, session);
    const focused = agent === board.focused;
    return {
      rect,
      number,
      address: formatAddress(agent),
      status,
      exitCode,
      held,
      escalated: agent.hold?.escalated ?? false,
      covered: session.dialog !== undefined,
      branch,
      focused,
      note,
    };
  });
}

function statusOf(session: Session, area: Rect): StatusLineProps {
  const { board, settings, toast } = session;
  const { layout, zoomed, filter } = board.arrangement;
  const hidden = board.agents.length - board.shown.length;
  const facts = [
    zoomed ? 'zoomed' : layout !== 'grid' && layout,
    filter && `only ${shortenHome(filter.value)}`,
    hidden && `${hidden} hidden`,
  ];
  return {
    width: area.cols,
    page: board.page,
    pages: board.pages,
    facts: facts.filter((fact) => typeof fact === 'string'),
    hosts: hostNotes(session),
    waiting: needingAttention(board.agents).length,
    helpKey: settings.keymap.label('help'),
    attentionKey: settings.keymap.label('attention'),
    toast: toast ?? settings.problem,
  };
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
  return {
    tree: dialog.render(room),
    cols: room.cols + DIALOG_EDGES.cols,
    modal: true,
    paint: (picture) => dialog.paint?.(picture, room),
    place: (size) => ({
      x: Math.floor((area.cols - size.cols) / 2),
      y: Math.max(0, Math.floor((area.rows - size.rows) / (paused ? 1 : 2))),
    }),
  };
}

/** A bare pane has no border and no status line, so what they would say covers its top corner. */
function bannerOf(session: Session): Overlay | undefined {
  const pane = session.panes.focused;
  const note = session.toast ?? (pane && urgentNote(pane, session)) ?? session.settings.problem;
  if (!note) return undefined;
  const spans = [{ text: ` ${note.text} ` }];
  const cols = Math.min(widthOf(spans), session.regions.panes.cols);
  return {
    tree: <Line width={cols} left={spans} inverse />,
    cols,
    modal: false,
    place: (size) => ({ x: session.regions.panes.cols - size.cols, y: 0 }),
  };
}
