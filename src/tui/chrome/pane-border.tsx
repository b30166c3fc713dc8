import type { Status } from '../../protocol/agent';
import { Frame } from './frame';
import { type Span, column, widthOf } from './line';
import { statusSpan } from './status';
import { useTheme } from './theme';

export interface PaneBorderProps {
  cols: number;
  number: number;
  address: string;
  status: Status;
  exitCode: number | null;
  held: number;
  branch: string | null;
  focused: boolean;
  /** The one thing that the person most needs to know about this pane. */
  note: Span | undefined;
}

/** The corners, lines and spaces of a border that its captions cannot use. */
const BORDER_COLS = 8;
const SHORTEST_NAME = 6;

/** A pane's border around one empty row. The compositor stretches it, and fills it. */
export function PaneBorder({
  cols,
  number,
  address,
  held,
  branch,
  focused,
  note,
  ...agent
}: PaneBorderProps) {
  const theme = useTheme();
  const state = [statusSpan(agent.status, agent.exitCode, theme)];
  if (held) state.push({ text: ` ${theme.glyphs.dot} ${held} held`, tone: 'warning' });

  // A long name gives way to the status.
  const room = Math.max(SHORTEST_NAME, cols - BORDER_COLS - widthOf(state));
  const title = column(`${number} ${address}`, room, theme.glyphs.ellipsis).trimEnd();
  const quiet = agent.status === 'blocked' ? 'warning' : 'quiet';
  return (
    <Frame
      cols={cols}
      rows={3}
      tone={focused ? 'accent' : quiet}
      heavy={focused}
      top={{
        left: [{ text: title, bold: focused, tone: focused ? 'accent' : 'plain' }],
        right: state,
      }}
      bottom={{ left: note && [note], right: branch ? [{ text: branch, tone: 'quiet' }] : [] }}
    />
  );
}
