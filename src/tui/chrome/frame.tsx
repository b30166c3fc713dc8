import { Box } from 'ink';
import type { ReactNode } from 'react';
import { Line, type Span } from './line';
import { type Tone, useTheme } from './theme';

/** What is written into the top or the bottom of a border. */
export interface Caption {
  left?: Span[];
  right?: Span[];
}

interface FrameProps {
  cols: number;
  rows?: number;
  tone: Tone;
  heavy?: boolean;
  top: Caption;
  bottom: Caption;
  children?: ReactNode;
}

/** A box with captions in its border. Ink draws the sides, but cannot write into a border. */
export function Frame({ cols, rows, tone, heavy, top, bottom, children }: FrameProps) {
  const { colours, glyphs } = useTheme();
  const [topLeft = '', topRight = '', bottomLeft = '', bottomRight = '', line = '', side = ''] =
    heavy ? glyphs.focusBorder : glyphs.border;
  const padded = (spans: Span[] = []) =>
    spans.length ? [{ text: ' ' }, ...spans, { text: ' ' }] : [];
  const edge = ({ left, right }: Caption, start: string, end: string) => (
    <Line
      width={cols}
      left={padded(left)}
      right={padded(right)}
      fill={{ text: line, tone }}
      ends={[
        { text: start + line, tone },
        { text: line + end, tone },
      ]}
    />
  );
  return (
    <Box flexDirection="column" width={cols} height={rows}>
      {edge(top, topLeft, topRight)}
      <Box
        flexDirection="column"
        flexGrow={1}
        paddingX={1}
        borderStyle={{
          ...{ topLeft, topRight, bottomLeft, bottomRight },
          ...{ top: line, bottom: line, left: side, right: side },
        }}
        borderTop={false}
        borderBottom={false}
        borderColor={colours[tone]}
        borderDimColor={tone === 'quiet'}
      >
        {children}
      </Box>
      {edge(bottom, bottomLeft, bottomRight)}
    </Box>
  );
}
