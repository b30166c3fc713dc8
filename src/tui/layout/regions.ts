import type { Size } from '../../protocol/agent';
import type { Rect } from './rect';

/** How the terminal is divided. Whatever draws, or takes a click, asks here where it is. */
export interface Regions {
  panes: Rect;
  /** Dialogs are centred in this, over whatever is there. */
  dialogs: Rect;
  status?: Rect;
}

/** A bare pane has the whole terminal. */
export function regionsOf({ cols, rows }: Size, { bare }: { bare?: boolean }): Regions {
  const body = { x: 0, y: 0, cols, rows: bare ? rows : rows - 1 };
  if (bare) return { panes: body, dialogs: body };
  return { panes: body, dialogs: body, status: { x: 0, y: rows - 1, cols, rows: 1 } };
}
