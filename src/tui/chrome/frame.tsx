import { Box } from 'ink';
import type { ReactNode } from 'react';
import { Line, type Span, widthOf } from './line';
import { type Tone, inkColour, useTheme } from './theme';

/** What is written into the top or the bottom of a border. */
export interface Caption {
  left?: Span[];
  right?: Span[];
}

/** The corners, lines and spaces of a border that one caption cannot use. */
export const CAPTION_EDGES = 6;

interface FrameProps {
  cols: number;
  rows?: number;
  tone: Tone;
  heavy?: boolean;
  top: Caption;
  bottom: Caption;
  children?: ReactNode;
}

function linesOf([
  topLeft = '',
  topRight = '',
  bottomLeft = '',
  bottomRight = '',
  top = '',
  left = '',
]: string) {
  return { topLeft, topRight, bottomLeft, bottomRight, top, bottom: top, left, right: left };
}

/** A box with captions in its border. Ink draws the sides, but cannot write into a border. */
export function Frame({ cols, rows, tone, heavy, top, bottom, children }: FrameProps) {
  const { colours, glyphs } = useTheme();
  const lines = linesOf(heavy ? glyphs.focusBorder : glyphs.border);
  const padded = (spans: Span[] = []) =>
    spans.length ? [{ text: ' ' }, ...spans, { text: ' ' }] : [];
  // Half of a caption on the right would only be noise.
  const fits = (left: Span[] = [], right: Span[] = []) =>
    widthOf([...padded(left), ...right]) + CAPTION_EDGES <= cols;
  const edge = ({ left, right }: Caption, start: string, end: string) => (
    <Line
      width={cols}
      left={padded(left)}
      right={fits(left, right) ? padded(right) : []}
      fill={{ text: lines.top, tone }}
      ends={[
        { text: start + lines.top, tone },
        { text: lines.top + end, tone },
      ]}
    />
  );
  return (
    <Box flexDirection="column" width={cols} height={rows}>
      {edge(top, lines.topLeft, lines.topRight)}
      <Box
        flexDirection="column"
        flexGrow={1}
        paddingX={1}
        borderStyle={lines}
        borderTop={false}
        borderBottom={false}
        borderColor={inkColour(colours[tone])}
        borderDimColor={tone === 'quiet'}
      >
        {children}
      </Box>
      {edge(bottom, lines.bottomLeft, lines.bottomRight)}
    </Box>
  );
}
