import { isDeepStrictEqual } from 'node:util';
import { Display } from '../../terminal/diff';
import { Grid, type Rect } from '../../terminal/grid';
import type { Cursor } from '../../terminal/modes';
import type { ColourDepth } from '../../terminal/palette';
import { Screen } from '../../terminal/screen';
import { type Frame, frameRows } from '../chrome/frame';
import { drawRow, type Row } from '../chrome/line';
import type { Theme } from '../chrome/theme';
import { type Point, sameSize } from '../layout/rect';
import type { Pane } from '../panes/pane';
import type { Block, Scene } from '../scene';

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
  /** Ink, once it has loaded. Until then a small dialog is not drawn. */
  dialogLines?: (frame: Frame, rows: Row[], theme: Theme) => string[];

  constructor(depth: ColourDepth) {
    this.display = new Display(depth);
  }

  /** Keys and output never come here. */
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
    const rowPicture = (row: Row, cols: number) =>
      cached([row, cols], () => drawRow(row, cols, theme));
    const drawBlock = (grid: Grid, { rect, rows }: Block, origin = { x: 0, y: 0 }) =>
      rows.forEach((row, index) =>
        place(grid, rowPicture(row, rect.cols), {
          x: rect.x - origin.x,
          y: rect.y - origin.y + index,
        }),
      );
    const drawFrame = (grid: Grid, frame: Frame, rect: Rect) =>
      stretch(
        grid,
        frameRows(frame, theme).map((row) => rowPicture(row, rect.cols)),
        rect,
      );

    for (const { rect, frame } of borders) drawFrame(this.frame, frame, rect);
    for (const bar of bars) drawBlock(this.frame, bar);

    this.overlay = undefined;
    if (!overlay) return;
    const { rect, frame, body, modal } = overlay;
    const { dialogLines } = this;
    if (!frame || overlay.large) {
      const picture = new Grid({ cols: rect.cols, rows: rect.rows });
      if (frame) drawFrame(picture, frame, picture.bounds);
      drawBlock(picture, body, rect);
      this.overlay = { picture, rect, modal };
    } else if (dialogLines) {
      const picture = cached([frame, body.rows], () =>
        pictureOf(dialogLines(frame, body.rows, theme), frame.cols),
      );
      this.overlay = { picture, rect, modal };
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

/** Turns escape sequences into cells. It only grows, since a resize rewraps every row. */
let screen: Screen | undefined;

function pictureOf(lines: string[], cols: number): Grid {
  const picture = new Grid({ cols, rows: lines.length });
  screen ??= new Screen({ size: picture.size, scrollback: 0 });
  const { size } = screen;
  screen.resize({ cols: Math.max(cols, size.cols), rows: Math.max(lines.length, size.rows) });
  screen.write(`\x1b[?7l\x1b[m\x1b[H\x1b[2K${lines.join('\r\n\x1b[2K')}`);
  screen.paint(picture, picture.bounds);
  return picture;
}

function place(grid: Grid, picture: Grid, { x, y }: Point): void {
  picture.rows.forEach((row, index) => grid.drawRow(x, y + index, row.cols, row));
}

/** A border is drawn three rows high. The ends of its middle row make its sides. */
function stretch(grid: Grid, pictures: Grid[], { x, y, cols, rows }: Rect): void {
  const [top, middle, bottom] = pictures.map((picture) => picture.rows[0]);
  if (!top || !middle || !bottom) return;
  grid.drawRow(x, y, cols, top);
  for (let row = y + 1; row < y + rows - 1; row++) {
    for (const side of [0, cols - 1]) grid.drawRow(x + side, row, 1, middle, side);
  }
  grid.drawRow(x, y + rows - 1, cols, bottom);
}
