import { isDeepStrictEqual } from 'node:util';
import type { Size } from '../../protocol/agent';
import { Display } from '../../terminal/diff';
import { Grid, type Rect } from '../../terminal/grid';
import type { Cursor } from '../../terminal/modes';
import type { ColourDepth } from '../../terminal/palette';
import { App, type AppProps } from '../chrome/app';
import type { Theme } from '../chrome/theme';
import { sameSize } from '../layout/rect';
import type { Pane } from '../panes/pane';
import type { Overlay, Scene } from '../scene';
import { InkLayer } from './ink-layer';

/** Puts the chrome, the panes and a dialog into one frame, and gives the bytes that show it. */
export class Compositor {
  private readonly display: Display;
  private frame = new Grid({ cols: 0, rows: 0 });
  private chrome?: { layer: InkLayer; props?: AppProps; theme?: Theme };
  private overlay?: { layer: InkLayer; rect?: Rect };
  private places: unknown;
  /** Set when the panes' own cells in the frame can no longer be trusted. */
  private spoiled = true;
  private modal = false;

  constructor(
    depth: ColourDepth,
    private readonly onError: (error: unknown) => void,
  ) {
    this.display = new Display(depth);
  }

  /** The only place where Ink runs. Keys and output never come here. */
  setScene({ size, theme, chrome, overlay }: Scene): void {
    if (!sameSize(size, this.frame.size)) this.frame = new Grid(size);
    const redrawn = chrome && this.renderChrome(chrome, theme);
    const covered = this.renderOverlay(overlay, size, theme);
    this.modal = overlay?.modal ?? false;

    const places = [size, covered, chrome?.panes.map(({ rect }) => rect)];
    if (!isDeepStrictEqual(places, this.places)) {
      this.places = places;
      this.spoiled = true;
      this.frame.clear();
      this.chrome?.layer.paint(this.frame, this.frame.bounds);
    } else if (redrawn) {
      for (const strip of chromeStrips(chrome)) this.chrome?.layer.paint(this.frame, strip, strip);
    }
  }

  /** Whether the next frame has to hold every pane, and not just the one that echoed. */
  get needsAllPanes(): boolean {
    return this.spoiled;
  }

  compose(panes: Iterable<Pane>, focused: Pane | undefined): string {
    let cursor: Cursor | undefined;
    for (const pane of panes) {
      const caret = pane.paint(this.frame, this.spoiled);
      if (pane === focused && !this.modal) cursor = caret;
    }
    this.spoiled = false;
    if (this.overlay?.rect) this.overlay.layer.paint(this.frame, this.overlay.rect);
    return this.display.update(this.frame, cursor);
  }

  /** For when the terminal no longer shows the last frame. */
  invalidate(): void {
    this.display.invalidate();
  }

  close(): void {
    this.chrome?.layer.close();
    this.overlay?.layer.close();
  }

  private renderChrome(props: AppProps, theme: Theme): boolean {
    this.chrome ??= { layer: new InkLayer(this.onError) };
    if (theme === this.chrome.theme && isDeepStrictEqual(props, this.chrome.props)) return false;
    Object.assign(this.chrome, { props, theme });
    this.chrome.layer.render(<App {...props} />, props.size.cols, theme);
    return true;
  }

  private renderOverlay(overlay: Overlay | undefined, area: Size, theme: Theme): Rect | undefined {
    if (!overlay) return this.overlay && (this.overlay.rect = undefined);
    this.overlay ??= { layer: new InkLayer(this.onError) };
    const size = this.overlay.layer.render(overlay.tree, overlay.cols, theme);
    return (this.overlay.rect = { ...overlay.place(size, area), ...size });
  }
}

/** The cells of the chrome that no pane covers. */
function chromeStrips({ size, panes }: AppProps): Rect[] {
  const borders = panes.flatMap(({ rect }) => [
    { ...rect, rows: 1 },
    { ...rect, rows: 1, y: rect.y + rect.rows - 1 },
    { ...rect, cols: 1 },
    { ...rect, cols: 1, x: rect.x + rect.cols - 1 },
  ]);
  return [...borders, { x: 0, y: size.rows - 1, cols: size.cols, rows: 1 }];
}
