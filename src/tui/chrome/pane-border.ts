import type { Frame } from './frame';
import { type Span, column, tailOf, widthOf } from './line';
import type { Need } from './status';
import type { Theme } from './theme';

interface PaneBorder {
  cols: number;
  number: number;
  address: string;
  /** Its mark, a space and the words. */
  status: Span;
  /** Its border stands out. */
  need: Need | undefined;
  held: number;
  /** A message has been held for so long that it needs the person. */
  escalated: boolean;
  branch: string | null;
  focused: boolean;
  /** A dialog has the keys, and so the accent. */
  covered: boolean;
  /** The one thing that the person most needs to know about this pane. */
  note: Span | undefined;
}

/** The corners, lines and spaces of a border that its captions cannot use. */
const BORDER_COLS = 8;
const SHORTEST_NAME = 6;

export function paneFrame(
  {
    cols,
    number,
    address,
    held,
    escalated,
    branch,
    focused,
    covered,
    note,
    status,
    need,
  }: PaneBorder,
  theme: Theme,
): Frame {
  let state = [status];
  const mark = escalated ? theme.glyphs.blocked : theme.glyphs.dot;
  if (held) state.push({ text: ` ${mark} ${held} held`, tone: 'warning', bold: escalated });

  // A long name gives way to the status, and in a very narrow pane the status shrinks to its mark.
  if (cols - BORDER_COLS - widthOf(state) < SHORTEST_NAME)
    state = [{ ...status, text: status.text.charAt(0) }];
  const room = Math.max(1, cols - BORDER_COLS - widthOf(state));
  const title = column(`${number} ${address}`, room, theme.glyphs.ellipsis).trimEnd();
  const resting = need === 'failed' ? 'bad' : need && need !== 'done' ? 'warning' : 'quiet';
  const tone = covered ? 'quiet' : focused ? 'accent' : resting;
  return {
    cols,
    tone,
    heavy: focused,
    top: {
      left: [{ text: title, bold: focused, tone: tone === 'accent' ? tone : 'plain' }],
      right: state,
    },
    bottom: {
      left: note && [note],
      right: branch
        ? [{ text: tailOf(branch, cols - BORDER_COLS, theme.glyphs.ellipsis), tone: 'quiet' }]
        : [],
    },
  };
}
