import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { Size } from '../../protocol/agent';
import type { Grid } from '../../terminal/grid';
import type { Key } from '../../terminal/input/events';
import { CAPTION_EDGES, Frame } from '../chrome/frame';
import { type Span, widthOf } from '../chrome/line';
import { clamp } from '../layout/rect';

/**
 * A dialog keeps its own state and takes keys one by one, so that typing ahead of a frame is
 * never lost. Esc and Ctrl+C close any of them.
 */
export interface Dialog {
  /** The width that it would like, border included. */
  readonly cols: number;
  key(key: Key): void;
  paste?(text: string): void;
  /** `room` is what there is inside the border. */
  render(room: Size): ReactNode;
  /** Draws over what `render` gave, where there is too much text for Ink to lay out on each key. */
  paint?(picture: Grid, room: Size): void;
  closed?(): void;
}

/** What a dialog's border and padding take. */
export const DIALOG_EDGES: Size = { cols: 4, rows: 2 };

/** With room for this many rows, a dialog also has a blank one above and below. */
const AIRY_ROWS = 15;

/** What a dialog has inside its border, in an area of this size. */
export function roomFor(dialog: Dialog, area: Size): Size {
  const rows = area.rows - DIALOG_EDGES.rows;
  return {
    cols: Math.max(1, Math.min(dialog.cols, area.cols) - DIALOG_EDGES.cols),
    rows: rows - 2 >= AIRY_ROWS ? rows - 2 : clamp(rows, 1, AIRY_ROWS - 1),
  };
}

interface DialogBoxProps {
  room: Size;
  title: string;
  aside?: string;
  /** What each key does, the most needed first. Those that do not fit are left out. */
  keys: Record<string, string>;
  children: ReactNode;
}

export function DialogBox({ room, title, aside, keys, children }: DialogBoxProps) {
  const cols = room.cols + DIALOG_EDGES.cols;
  const hints: Span[] = [];
  for (const [key, does] of Object.entries(keys)) {
    const hint: Span[] = [
      { text: hints.length ? `  ${key}` : key },
      { text: ` ${does}`, tone: 'quiet' },
    ];
    if (widthOf([...hints, ...hint]) + CAPTION_EDGES <= cols) hints.push(...hint);
  }
  return (
    <Frame
      cols={cols}
      tone="accent"
      top={{
        left: [{ text: title, bold: true }],
        right: aside ? [{ text: aside, tone: 'quiet' }] : [],
      }}
      bottom={{ left: hints }}
    >
      <Box flexDirection="column" paddingY={room.rows >= AIRY_ROWS ? 1 : 0}>
        {children}
      </Box>
    </Frame>
  );
}
