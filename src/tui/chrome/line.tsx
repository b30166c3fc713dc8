import { Text } from 'ink';
import { printableLine } from '../../protocol/text';
import { clustersOf, textWidth } from '../../terminal/widths';
import { type Tone, inkColour, useTheme } from './theme';

export interface Span {
  text: string;
  tone?: Tone;
  bold?: boolean;
  inverse?: boolean;
}

export function widthOf(spans: Span[]): number {
  return spans.reduce((width, { text }) => width + textWidth(printableLine(text)), 0);
}

/** Cuts or pads to exactly `width` cells. */
export function column(text: string, width: number, ellipsis: string): string {
  const line = printableLine(text);
  const spare = width - textWidth(line);
  if (spare >= 0) return line + ' '.repeat(spare);
  let kept = '';
  let left = width - 1;
  for (const cluster of clustersOf(line)) {
    if (cluster.width > left) break;
    kept += cluster.chars;
    left -= cluster.width;
  }
  return left < 0 ? '' : kept + ellipsis + ' '.repeat(left);
}

/** Cuts a path from its start, since its end says more. */
export function tailOf(text: string, width: number, ellipsis: string): string {
  const line = printableLine(text);
  if (textWidth(line) <= width) return line;
  let left = width - 1;
  const kept = clustersOf(line)
    .reverse()
    .filter((cluster) => (left -= cluster.width) >= 0);
  return width < 1
    ? ''
    : ellipsis +
        kept
          .reverse()
          .map(({ chars }) => chars)
          .join('');
}

/** Breaks text into rows of at most `width` cells, and leaves none of it out. */
export function wrapped(text: string, width: number): string[] {
  return text.split('\n').flatMap((line) => {
    const rows = [''];
    let used = 0;
    for (const cluster of clustersOf(line)) {
      if (used + cluster.width > width) {
        rows.push('');
        used = 0;
      }
      rows[rows.length - 1] += cluster.chars;
      used += cluster.width;
    }
    return rows;
  });
}

/** Every text of the chrome passes through here, so none can hold a control character. */
function fit(spans: Span[], width: number, ellipsis: string): Span[] {
  let left = width;
  return spans.flatMap((span) => {
    if (left <= 0) return [];
    const wanted = widthOf([span]);
    // Padding that does not fit needs no ellipsis.
    const text =
      wanted > left ? column(span.text.trimEnd(), left, ellipsis) : printableLine(span.text);
    left -= wanted;
    return [{ ...span, text }];
  });
}

interface LineProps {
  width: number;
  left: Span[];
  /** Gets the room that `left` leaves. */
  right?: Span[];
  /** One character, repeated between the two. */
  fill?: Span;
  /** Drawn at both ends, whatever is cut. */
  ends?: [Span, Span];
  inverse?: boolean;
}

/** One row of exactly `width` cells. */
export function Line({ width, left, right = [], fill = { text: ' ' }, ends, inverse }: LineProps) {
  const { colours, glyphs } = useTheme();
  const room = Math.max(0, width - widthOf(ends ?? []));
  const head = fit(left, room, glyphs.ellipsis);
  const tail = fit(right, room - widthOf(head), glyphs.ellipsis);
  const gap = { ...fill, text: fill.text.repeat(Math.max(0, room - widthOf([...head, ...tail]))) };
  const spans = [...head, gap, ...tail];
  return (
    <Text wrap="truncate">
      {(ends ? [ends[0], ...spans, ends[1]] : spans).map((span, index) => (
        <Text
          key={index}
          color={inverse ? undefined : inkColour(colours[span.tone ?? 'plain'])}
          dimColor={span.tone === 'quiet' && !inverse}
          bold={span.bold}
          inverse={inverse || span.inverse}
        >
          {span.text}
        </Text>
      ))}
    </Text>
  );
}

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
