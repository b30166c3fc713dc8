import { Box } from 'ink';
import type { Status } from '../../protocol/agent';
import type { Rect } from '../layout/rect';
import { Frame } from './frame';
import { type Span, column, widthOf } from './line';
import { statusSpan } from './status';
import { useTheme } from './theme';

export interface PaneProps {
  rect: Rect;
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

/** A border around a rectangle that the compositor fills. */
export function Pane({ rect, number, address, held, branch, focused, note, ...agent }: PaneProps) {
  const theme = useTheme();
  const state = [statusSpan(agent.status, agent.exitCode, theme)];
  if (held) state.push({ text: ` ${theme.glyphs.dot} ${held} held`, tone: 'warning' });

  // A long name gives way to the status.
  const room = Math.max(SHORTEST_NAME, rect.cols - BORDER_COLS - widthOf(state));
  const title = column(`${number} ${address}`, room, theme.glyphs.ellipsis).trimEnd();
  const quiet = agent.status === 'blocked' ? 'warning' : 'quiet';
  return (
    <Box position="absolute" marginLeft={rect.x} marginTop={rect.y}>
      <Frame
        cols={rect.cols}
        rows={rect.rows}
        tone={focused ? 'accent' : quiet}
        heavy={focused}
        top={{
          left: [{ text: title, bold: focused, tone: focused ? 'accent' : 'plain' }],
          right: state,
        }}
        bottom={{ left: note && [note], right: branch ? [{ text: branch, tone: 'quiet' }] : [] }}
      />
    </Box>
  );
}
