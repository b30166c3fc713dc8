import type { ReactNode } from 'react';
import type { Size } from '../../protocol/agent';
import type { Key } from '../../terminal/input/events';
import { Frame } from '../chrome/frame';
import type { Span } from '../chrome/line';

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
  closed?(): void;
}

/** What a dialog's border and padding take. */
export const DIALOG_EDGES: Size = { cols: 4, rows: 2 };

interface DialogBoxProps {
  room: Size;
  title: string;
  aside?: string;
  /** What each key does. */
  keys: Record<string, string>;
  children: ReactNode;
}

export function DialogBox({ room, title, aside, keys, children }: DialogBoxProps) {
  const hints = Object.entries(keys).flatMap(([key, does], index): Span[] => [
    { text: index ? `  ${key}` : key },
    { text: ` ${does}`, tone: 'quiet' },
  ]);
  return (
    <Frame
      cols={room.cols + DIALOG_EDGES.cols}
      tone="accent"
      top={{
        left: [{ text: title, bold: true }],
        right: aside ? [{ text: aside, tone: 'quiet' }] : [],
      }}
      bottom={{ left: hints }}
    >
      {children}
    </Frame>
  );
}
