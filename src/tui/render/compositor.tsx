import { isDeepStrictEqual } from 'node:util';
import { renderToString } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { Display } from '../../terminal/diff';
import { Grid, type Rect } from '../../terminal/grid';
import type { Cursor } from '../../terminal/modes';
import type { ColourDepth } from '../../terminal/palette';
import { Screen } from '../../terminal/screen';
import { drawRow } from '../chrome/line';
import { PaneBorder } from '../chrome/pane-border';
import { type Theme, ThemeContext } from '../chrome/theme';
import { type Point, sameSize } from '../layout/rect';
import type { Pane } from '../panes/pane';
import type { Block, Scene } from '../scene';

import chalk from 'chalk';

// Ink draws for our emulator, whatever the environment says. The display reduces the colours.
chalk.level = 3;

/** Turns Ink's escape sequences into cells. It only grows, since a resize rewraps every row. */
let screen: Screen | undefined;

/** Has Ink draw a tree off screen. Its cost is by the cell, so pictures are kept small. */
function inkPicture(tree: ReactNode, cols: number, theme: Theme): Grid {
  const themed = <ThemeContext value={theme}>{tree}</ThemeContext>;
  const lines = renderToString(themed, { columns: cols }).split('\n');
  const picture = new Grid({ cols, rows: lines.length });
  screen ??= new Screen({ size: picture.size, scrollback: 0 });
  const { size } = screen;
  screen.resize({ cols: Math.max(cols, size.cols), rows: Math.max(lines.length, size.rows) });
  screen.write(`\x1b[?7l\x1b[m\x1b[H\x1b[2K${lines.join('\r\n\x1b[2K')}`);
  screen.paint(picture, picture.bounds);
  return picture;
}

/** Puts the chrome, the panes and a dialog into one frame, and gives the bytes that show it. */
export class Compositor {
  private readonly display: Display;
  private frame = new Grid({ cols: 0, rows: 0 });
  private theme?: Theme;
  /** What was drawn for the last scene, by its props. Only what differs is drawn again. */
  private pictures = new Map<string, Grid>();
  private overlay?: { picture: Grid; rect: Rect; modal: boolean };
  private places: unknown;
  /** Whether the next frame has to hold every pane whole, and not just what has changed. */
  spoiled = true;

  constructor(depth: ColourDepth) {
    this.display = new Display(depth);
  }

  /** The only place where Ink runs. Keys and output never come here. */
  setScene({ size, theme, borders, bars, overlay }: Scene): void {
    if (!sameSize(size, this.frame.size)) this.frame = new Grid(size);
    const places = [size, overlay?.rect, [...borders, ...bars].map(({ rect }) => rect)];
    if (!isDeepStrictEqual(places, this.places)) {
      this.places = places;
      this.spoiled = true;
      this.frame.clear();
    }

    const before = theme === this.theme ? this.pictures : undefined;
    [this.theme, this.pictures] = [theme, new Map<string, Grid>()];
    const cached = (props: unknown, draw: () => Grid) => {
      const key = JSON.stringify(props);
      const grid = before?.get(key) ?? this.pictures.get(key) ?? draw();
      this.pictures.set(key, grid);
      return grid;
    };
    const inked = (tree: ReactElement, cols: number) =>
      cached(tree.props, () => inkPicture(tree, cols, theme));
    const drawBlock = (grid: Grid, { rect, rows }: Block) =>
      rows.forEach((row, index) => {
        const picture = cached([row, rect.cols], () => drawRow(row, rect.cols, theme));
        place(grid, picture, { x: rect.x, y: rect.y + index });
      });

    const { frame } = this;
    for (const { rect, ...props } of borders) {
      stretch(frame, inked(<PaneBorder {...props} cols={rect.cols} />, rect.cols), rect);
    }
    for (const bar of bars) drawBlock(frame, bar);

    this.overlay = overlay && { ...overlay, picture: inked(overlay.tree, overlay.rect.cols) };
    if (this.overlay && overlay?.large && overlay.body) {
      const whole = new Grid({ cols: overlay.rect.cols, rows: overlay.rect.rows });
      stretch(whole, this.overlay.picture, whole.bounds);
      const { rect, rows } = overlay.body;
      drawBlock(whole, {
        rows,
        rect: { ...rect, x: rect.x - overlay.rect.x, y: rect.y - overlay.rect.y },
      });
      this.overlay.picture = whole;
    }
  }

  compose(panes: Iterable<Pane>, focused: Pane | undefined): string {
    const { overlay } = this;
    let cursor: Cursor | undefined;
    for (const pane of panes) {
      const caret = pane.paint(this.frame, this.spoiled);
      if (pane === focused && !overlay?.modal) cursor = caret;
    }
    this.spoiled = false;
    if (overlay) place(this.frame, overlay.picture, overlay.rect);
    return this.display.update(this.frame, cursor);
  }

  /** For when the terminal no longer shows the last frame. */
  invalidate(): void {
    this.display.invalidate();
  }
}

function place(grid: Grid, picture: Grid, { x, y }: Point): void {
  picture.rows.forEach((row, index) => grid.drawRow(x, y + index, row.cols, row));
}

/** A border is drawn three rows high. The ends of its middle row make its sides. */
function stretch(
  grid: Grid,
  { rows: [top, middle, bottom] }: Grid,
  { x, y, cols, rows }: Rect,
): void {
  if (!top || !middle || !bottom) return;
  grid.drawRow(x, y, cols, top);
  for (let row = y + 1; row < y + rows - 1; row++) {
    for (const side of [0, cols - 1]) grid.drawRow(x + side, row, 1, middle, side);
  }
  grid.drawRow(x, y + rows - 1, cols, bottom);
}
