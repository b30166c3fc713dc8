import { type Row, type Span, widthOf } from './line';
import type { Theme, Tone } from './theme';

/** What is written into the top or the bottom of a border. */
export interface Caption {
  left?: Span[];
  right?: Span[];
}

/** A border with captions in it. */
export interface Frame {
  cols: number;
  tone: Tone;
  heavy?: boolean;
  top: Caption;
  bottom: Caption;
}

/** The corners, lines and spaces of a border that one caption cannot use. */
export const CAPTION_EDGES = 6;

export function linesOf({ heavy }: Frame, { glyphs }: Theme) {
  const [topLeft = '', topRight = '', bottomLeft = '', bottomRight = '', top = '', left = ''] =
    heavy ? glyphs.focusBorder : glyphs.border;
  return { topLeft, topRight, bottomLeft, bottomRight, top, bottom: top, left, right: left };
}

export function edgeRow(frame: Frame, edge: 'top' | 'bottom', theme: Theme): Row {
  const { cols, tone } = frame;
  const lines = linesOf(frame, theme);
  const padded = (spans: Span[] = []) =>
    spans.length ? [{ text: ' ' }, ...spans, { text: ' ' }] : [];
  const { left, right = [] } = frame[edge];
  // Half of a caption on the right would only be noise.
  const fits = widthOf([...padded(left), ...right]) + CAPTION_EDGES <= cols;
  return {
    left: padded(left),
    right: fits ? padded(right) : [],
    fill: { text: lines.top, tone },
    ends: [
      { text: lines[`${edge}Left`] + lines.top, tone },
      { text: lines.top + lines[`${edge}Right`], tone },
    ],
  };
}

/** The frame around one empty row. The compositor stretches it. */
export function frameRows(frame: Frame, theme: Theme): Row[] {
  const side = { text: linesOf(frame, theme).left, tone: frame.tone };
  return [edgeRow(frame, 'top', theme), { ends: [side, side] }, edgeRow(frame, 'bottom', theme)];
}
