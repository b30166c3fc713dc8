import type { Grid, Rect } from '../../terminal/grid';
import { Screen } from '../../terminal/screen';
import { INVERSE, type Style, styleOf } from '../../terminal/style';
import { textWidth } from '../../terminal/widths';
import type { Span } from './history-text';
import type { View } from './view';

// Each has an attribute besides its colours, for terminals without colour.
const MATCH = styleOf({ fg: 0, bg: 3, underline: true });
const CURRENT_MATCH = styleOf({ fg: 5, bold: true, inverse: true });
const selected = (style: Style): Style => ({ ...style, fg: style.fg ^ INVERSE });

/** Draws a view. Its rows go through a screen, so that they look exactly as they did in the pane. */
export class ViewPainter {
  private readonly screen = new Screen({ size: { cols: 2, rows: 1 }, scrollback: 0 });

  paint(view: View, grid: Grid, rect: Rect): void {
    const { history, search, top, left, offset } = view;
    const { text } = history;
    const selection = view.selected();
    this.screen.resize({ cols: history.cols, rows: 1 });
    for (let y = 0; y < rect.rows; y++) {
      this.screen.write(`\r\x1b[K${history.ansi(top + y)}`);
      this.screen.paint(grid, { ...rect, y: rect.y + y, rows: 1 }, { x: left, y: 0 });

      const row = text.rowSpan(top + y);
      const column = (at: number) =>
        textWidth(text.slice({ start: row.start, end: Math.min(at, row.end) })) - left;
      const mark = ({ start, end }: Span, change: (style: Style) => Style) => {
        const from = Math.max(0, column(start));
        // One cell more shows that the line break is included.
        const to = Math.min(
          rect.cols,
          column(end) + (end > row.end && text.all[row.end] === '\n' ? 1 : 0),
        );
        grid.restyle(rect.x + from, rect.y + y, to - from, change);
      };
      for (const match of search?.within(text, row) ?? []) {
        mark(match, () => (match.start === offset && !selection ? CURRENT_MATCH : MATCH));
      }
      if (selection && selection.start <= row.end && selection.end > row.start)
        mark(selection, selected);
    }
  }

  dispose(): void {
    this.screen.dispose();
  }
}
