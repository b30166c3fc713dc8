import { printable, printableLine } from '../../protocol/text';
import { Grid } from '../../terminal/grid';
import { styleOf } from '../../terminal/style';
import { clustersOf, textWidth } from '../../terminal/widths';
import type { Ground, Theme, Tone } from './theme';

export interface Span {
  text: string;
  tone?: Tone;
  on?: Ground;
  bold?: boolean;
  inverse?: boolean;
  click?: () => void;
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
  return spans.flatMap((span, index) => {
    if (left <= 0) return [];
    const wanted = widthOf([span]);
    // Padding that does not fit needs no ellipsis, but text in a later span does.
    const later = wanted < left ? [] : spans.slice(index + 1);
    const rest = span.text + later.map(({ text }) => text).join('');
    const text = wanted < left ? printableLine(span.text) : column(rest.trimEnd(), left, ellipsis);
    left -= wanted;
    return [{ ...span, text }];
  });
}

/** One row of a dialog, a list or a bar. */
export interface Row {
  left?: Span[];
  /** Gets the room that `left` leaves. */
  right?: Span[];
  /** `left` gets the room that `right` leaves instead. */
  rightFirst?: boolean;
  /** One character, repeated between the two. */
  fill?: Span;
  /** Drawn at both ends, whatever is cut. */
  ends?: [Span, Span];
  /** It stands out from the rest of its list. */
  chosen?: boolean;
  /** For a click on no span that has its own. */
  click?: () => void;
}

/** The spans of a row, exactly `width` cells in all. */
export function layOut(row: Row, width: number, { glyphs }: Theme): Span[] {
  const { left = [], right = [], fill = { text: ' ' }, ends } = row;
  const room = Math.max(0, width - widthOf(ends ?? []));
  const head = fit(left, row.rightFirst ? room - widthOf(right) : room, glyphs.ellipsis);
  const tail = fit(right, room - widthOf(head), glyphs.ellipsis);
  const gap = { ...fill, text: fill.text.repeat(Math.max(0, room - widthOf([...head, ...tail]))) };
  const spans = [...head, gap, ...tail];
  return ends ? [ends[0], ...spans, ends[1]] : spans;
}

/** A theme with no colour for a chosen row inverts it. */
export function lookOf(
  { tone = 'plain', on, bold, inverse }: Span,
  { chosen }: Row,
  { colours }: Theme,
) {
  const ground = chosen ? 'chosen' : on;
  const bg = ground && colours[ground];
  if (ground === 'chosen' && bg === undefined) return { bold, inverse: true };
  return { fg: colours[tone], bg, dim: tone === 'quiet', bold, inverse };
}

/** Without Ink, whose cost by the cell is too high for borders, bars and a screen full of rows. */
export function drawRow(row: Row, width: number, theme: Theme): Grid {
  const grid = new Grid({ cols: width, rows: 1 });
  let x = 0;
  for (const span of layOut(row, width, theme)) {
    x += grid.write(x, 0, span.text, styleOf(lookOf(span, row, theme)));
  }
  return grid;
}

/** What a click on this cell of the row does. */
export function clickIn(row: Row, width: number, x: number, theme: Theme): Row['click'] {
  let end = 0;
  return layOut(row, width, theme).find((span) => (end += widthOf([span])) > x)?.click ?? row.click;
}

/** Breaks text between words where it can, and leaves none of it out. */
export function wordWrapped(text: string, width: number): string[] {
  return printable(text)
    .split('\n')
    .flatMap((line) => {
      const rows: string[] = [];
      let rest = line.replaceAll('\t', '  ').trimEnd();
      do {
        // No cell holds more characters than this, so a long line costs no more than its length.
        const row = wrapped(rest.slice(0, 8 * width + 8), width).find(Boolean) ?? '';
        const space = row === rest ? -1 : rest.lastIndexOf(' ', row.length);
        rows.push(space > 0 ? rest.slice(0, space) : row);
        rest = rest.slice(space > 0 ? space + 1 : Math.max(1, row.length));
      } while (rest);
      return rows;
    });
}

/** A span over at most `rows` rows, cut at the end of the last. */
export function paragraph(span: Span, width: number, rows: number): Row[] {
  const lines = span.text.trim() ? wordWrapped(printableLine(span.text).trim(), width) : [];
  return lines.slice(0, rows).map((line, index) => ({
    left: [{ ...span, text: index === rows - 1 ? lines.slice(index, index + 2).join(' ') : line }],
  }));
}

/** Exactly `count` rows, so that a dialog keeps its size when its text changes. */
export function padded(rows: Row[], count: number): Row[] {
  return Array.from({ length: count }, (_, index) => rows[index] ?? {});
}
