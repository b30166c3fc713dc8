// What the session looks like, apart from the panes' own cells.
import type { ReactNode } from 'react';
import { formatAddress } from '../protocol/address';
import type { Size } from '../protocol/agent';
import { needingAttention } from './attention';
import type { AppProps } from './chrome/app';
import { Line, widthOf } from './chrome/line';
import type { Theme } from './chrome/theme';
import { DIALOG_EDGES, roomFor } from './dialogs/dialog';
import { Help } from './dialogs/help';
import type { Point } from './layout/rect';
import { noteOf, urgentNote } from './panes/note';
import type { Session } from './session';

/** Something drawn over the panes. */
export interface Overlay {
  tree: ReactNode;
  cols: number;
  /** A modal one has the keyboard, so the pane's cursor is hidden. */
  modal: boolean;
  place(size: Size, terminal: Size): Point;
}

export interface Scene {
  size: Size;
  theme: Theme;
  chrome: AppProps | undefined;
  overlay: Overlay | undefined;
}

export function sceneOf(session: Session): Scene {
  const { size } = session.tty;
  const bare = session.options.bare;
  return {
    size,
    theme: session.settings.theme,
    chrome: bare ? undefined : chromeOf(session, size),
    overlay: dialogOf(session) ?? (bare ? bannerOf(session) : undefined),
  };
}

function chromeOf(session: Session, size: Size): AppProps {
  const { board, panes, settings, prefix } = session;
  const { layout, zoomed, filter } = board.arrangement;
  const hidden = board.agents.length - board.shown.length;
  const facts = [
    zoomed ? 'zoomed' : layout !== 'grid' && layout,
    filter && `only ${filter.value}`,
    hidden && `${hidden} hidden`,
  ];
  return {
    size,
    panes: board.tiles.map(({ agent, number, rect }) => {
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
        branch,
        focused,
        note,
      };
    }),
    status: {
      width: size.cols,
      page: board.page,
      pages: board.pages,
      facts: facts.filter((fact) => typeof fact === 'string'),
      waiting: needingAttention(board.agents).length,
      helpKey: settings.keymap.label('help'),
      attentionKey: settings.keymap.label('attention'),
      prefixed: prefix.state === 'paused',
      toast: session.toast ?? settings.problem,
    },
  };
}

function dialogOf(session: Session): Overlay | undefined {
  const { area, prefix } = session;
  const paused = prefix.state === 'paused';
  const dialog = paused ? new Help(session) : (session.dialog ?? session.welcome);
  if (!dialog) return undefined;
  const room = roomFor(dialog, area);
  return {
    tree: dialog.render(room),
    cols: room.cols + DIALOG_EDGES.cols,
    modal: true,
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
  const cols = Math.min(widthOf(spans), session.area.cols);
  return {
    tree: <Line width={cols} left={spans} inverse />,
    cols,
    modal: false,
    place: (size, terminal) => ({ x: terminal.cols - size.cols, y: 0 }),
  };
}
