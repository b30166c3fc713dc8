import type { Size } from '../../protocol/agent';
import { type Rect, clamp } from './rect';

/** How the terminal is divided. Whatever draws, or takes a click, asks here where it is. */
export interface Regions {
  panes: Rect;
  /** Dialogs are centred in this, over whatever is there. */
  dialogs: Rect;
  sidebar?: Rect;
  status?: Rect;
}

const SIDEBAR_COLS = { least: 30, most: 48 };
/** In a narrower terminal a sidebar would leave no pane worth having. */
export const LEAST_COLS_FOR_SIDEBAR = 60;

/** A bare pane has the whole terminal. */
export function regionsOf(
  { cols, rows }: Size,
  has: { bare?: boolean; sidebar?: boolean },
): Regions {
  const body = { x: 0, y: 0, cols, rows: has.bare ? rows : rows - 1 };
  if (has.bare) return { panes: body, dialogs: body };
  const status = { x: 0, y: rows - 1, cols, rows: 1 };
  if (!has.sidebar || cols < LEAST_COLS_FOR_SIDEBAR) return { panes: body, dialogs: body, status };
  const width = clamp(Math.round(cols * 0.27), SIDEBAR_COLS.least, SIDEBAR_COLS.most);
  const panes = { ...body, x: width, cols: cols - width };
  return { panes, dialogs: body, sidebar: { ...body, cols: width }, status };
}
