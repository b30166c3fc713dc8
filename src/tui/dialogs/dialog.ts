import type { Size } from '../../protocol/agent';
import type { Key } from '../../terminal/input/events';
import { CAPTION_EDGES, type Frame } from '../chrome/frame';
import { type Row, type Span, widthOf } from '../chrome/line';

/** What a dialog shows. */
export interface DialogView {
  title: string;
  aside?: string;
  /** What each key does, the most needed first. Those that do not fit are left out. */
  keys: Record<string, string>;
  rows: Row[];
  /** When to draw it again though nothing has happened. */
  staleAt?: number;
}

/**
 * A dialog keeps its own state and takes keys one by one, so that typing ahead of a frame is
 * never lost. Esc and Ctrl+C close any of them.
 */
export interface Dialog {
  /** The width that it would like, border included. With `Infinity` it fills the screen. */
  readonly cols: number;
  key(key: Key): void;
  paste?(text: string): void;
  /** `room` is what there is inside the border. One that shows elsewhere gives nothing. */
  render(room: Size): DialogView | undefined;
  /** Takes Esc first. True if that has ended something within it, so that it stays open. */
  back?(): boolean;
  closed?(): void;
}

/** What a dialog's border and padding take. */
export const DIALOG_EDGES: Size = { cols: 4, rows: 2 };

/** What a dialog has inside its border, in an area of this size. */
export function roomFor(dialog: Dialog, area: Size): Size {
  return {
    cols: Math.max(1, Math.min(dialog.cols, area.cols) - DIALOG_EDGES.cols),
    rows: Math.max(1, area.rows - DIALOG_EDGES.rows),
  };
}

export function dialogFrame({ title, aside, keys }: DialogView, cols: number): Frame {
  const hints: Span[] = [];
  for (const [key, does] of Object.entries(keys)) {
    const hint: Span[] = [
      { text: hints.length ? `  ${key}` : key },
      { text: ` ${does}`, tone: 'quiet' },
    ];
    if (widthOf([...hints, ...hint]) + CAPTION_EDGES <= cols) hints.push(...hint);
  }
  return {
    cols,
    tone: 'accent',
    top: {
      left: [{ text: title, bold: true }],
      right: aside ? [{ text: aside, tone: 'quiet' }] : [],
    },
    bottom: { left: hints },
  };
}
