import { printableLine } from '../../protocol/text';
import { Line, type Span, column, wrapped } from './line';
import { useTheme } from './theme';

interface ParagraphProps {
  span: Span;
  width: number;
  rows: number;
  /** Takes all of its rows, so that a dialog keeps its size when the text changes. */
  padded?: boolean;
}

/** Text broken between words, and cut at the end of its last row. */
export function Paragraph({ span, width, rows, padded }: ParagraphProps) {
  const { ellipsis } = useTheme().glyphs;
  const lines: string[] = [];
  let rest = printableLine(span.text).trim();
  while (lines.length < rows && (rest || padded)) {
    const [row = ''] = wrapped(rest, width);
    const space = row === rest ? -1 : rest.lastIndexOf(' ', row.length);
    const end = space > 0 ? space : row.length;
    lines.push(lines.length === rows - 1 ? column(rest, width, ellipsis) : rest.slice(0, end));
    rest = rest.slice(end).trimStart();
  }
  return lines.map((text, index) => <Line key={index} width={width} left={[{ ...span, text }]} />);
}
