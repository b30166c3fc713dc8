import { Button, type Key, type Mouse, key } from '../../terminal/input/events';
import type { Needs } from '../context';
import { WHEEL_ROWS } from '../copy/copy-mode';
import type { Tile } from '../layout/board';
import { type Direction, type Point, type Rect, contains } from '../layout/rect';
import { copyModeOf } from '../panes/copying';
import type { Pane } from '../panes/pane';

/** The usual double-click time of desktops. */
const DOUBLE_CLICK_MS = 400;
const SIDES: Direction[] = ['left', 'right', 'up', 'down'];

/** What a click there does, going by the last frame, which is what the person saw. */
export type ClickAt = (point: Point) => (() => void) | undefined;

/** What a held button is doing. A drag stays with what it began on, wherever it goes. */
type Drag =
  | { of: 'nothing' }
  | { of: 'program' | 'selection'; pane: Pane }
  /** A click so far, which becomes a selection if it moves. */
  | { of: 'click'; pane: Pane; press: Mouse }
  | { of: 'border'; number: number; sides: Direction[] };

function isWheel({ button }: Mouse): boolean {
  return button >= Button.wheelUp && button < 2 * Button.wheelUp;
}

/** The keys that scroll as far as one notch of the wheel. */
function arrowsFor({ action, button }: Mouse): Key[] {
  const name = { [Button.wheelUp]: 'Up', [Button.wheelDown]: 'Down' }[button];
  return name && action === 'press' ? Array.from({ length: WHEEL_ROWS }, () => key(name)) : [];
}

/** How far the point is from each side of the rectangle, counted right and down. */
function offsets({ x, y, cols, rows }: Rect, point: Point): Record<Direction, number> {
  const [left, up] = [point.x - x, point.y - y];
  return { left, up, right: left - cols + 1, down: up - rows + 1 };
}

/** Decides what each mouse event means. With the mouse turned off, only programs get it. */
export class Pointer {
  private drag: Drag = { of: 'nothing' };
  private lastPress = { x: -1, y: -1, at: 0, clicks: 0 };

  constructor(
    private readonly ui: Needs<'board' | 'panes' | 'copy' | 'sidebar' | 'regions'>,
    private readonly clickAt: ClickAt,
  ) {}

  mouse(event: Mouse): void {
    const { ui, drag } = this;
    if (event.action === 'press' && event.button === Button.left && this.clickRow(event)) return;
    if (ui.dialog === ui.sidebar && event.action === 'press' && !isWheel(event)) ui.closeDialog();
    if (ui.dialog) return this.scrollDialog(event);
    if (event.action === 'press') return isWheel(event) ? this.wheel(event) : this.press(event);
    // A release outside the window is never reported, but the next movement has no button.
    const over = event.action === 'release' || event.button === Button.none;
    if (over) this.drag = { of: 'nothing' };

    const { focused } = ui.panes;
    if (drag.of === 'border') return over ? undefined : this.moveBorder(drag, event);
    if (drag.of === 'nothing') {
      if (focused && !focused.copy && contains(focused.rect, event)) focused.send(event);
    } else if (drag.pane !== focused) this.drag = { of: 'nothing' };
    else if (drag.of === 'program') focused.send(event);
    else if (drag.of === 'selection' && focused.copy) this.select(focused, event);
    else if (drag.of === 'click' && !over) {
      this.drag = { of: 'selection', pane: focused };
      for (const each of [drag.press, event]) this.select(focused, each);
    }
  }

  /** False if the click is on no row of a dialog or a bar. */
  private clickRow(event: Mouse): boolean {
    const click = this.enabled && this.clickAt(event);
    if (!click) return false;
    this.drag = { of: 'nothing' };
    // The first click of a double one may have put another row under the second.
    if (this.countClicks(event) === 1) click();
    this.ui.changed();
    return true;
  }

  private press(event: Mouse): void {
    const { ui } = this;
    const tile = this.tileAt(event);
    const pane = ui.panes.of(tile?.agent);
    if (!tile || !pane || (pane !== ui.panes.focused && !this.enabled)) return;
    ui.board.focus(tile.agent.id);
    ui.changed();

    const clicks = this.countClicks(event);
    if (contains(pane.rect, event) && pane.wantsMouse) {
      this.drag = { of: 'program', pane };
      pane.send(event);
    } else if (!this.enabled || event.button !== Button.left) {
      this.drag = { of: 'nothing' };
    } else if (!contains(pane.rect, event)) {
      const sides = SIDES.filter((side) => offsets(tile.rect, event)[side] === 0);
      this.drag = { of: 'border', number: tile.number, sides };
    } else if (pane.copy || clicks > 1) {
      this.drag = { of: 'selection', pane };
      this.select(pane, event, clicks);
    } else this.drag = { of: 'click', pane, press: event };
  }

  private wheel(event: Mouse): void {
    const { regions, sidebar } = this.ui;
    if (this.enabled && regions.sidebar && contains(regions.sidebar, event)) {
      sidebar.list.scroll(event.button === Button.wheelUp ? -WHEEL_ROWS : WHEEL_ROWS);
      return this.ui.changed();
    }
    const pane = this.ui.panes.of(this.tileAt(event)?.agent);
    if (pane?.wantsMouse) pane.send(event);
    else if (pane?.wantsArrows) for (const arrow of arrowsFor(event)) pane.send(arrow);
    else if (pane && this.enabled && (pane.copy || event.button === Button.wheelUp))
      this.select(pane, event);
  }

  private select(pane: Pane, event: Mouse, clicks?: number): void {
    const own = { ...event, x: event.x - pane.rect.x, y: event.y - pane.rect.y };
    copyModeOf(this.ui, pane, true).mouse(own, clicks);
  }

  private moveBorder({ number, sides }: Extract<Drag, { of: 'border' }>, to: Point): void {
    const { board } = this.ui;
    const rect = board.tiles.find((tile) => tile.number === number)?.rect;
    if (!rect) return;
    for (const side of sides) board.moveSide(number, side, offsets(rect, to)[side]);
    this.ui.changed();
  }

  private scrollDialog(event: Mouse): void {
    const arrows = arrowsFor(event);
    if (arrows.length === 0) return;
    for (const arrow of arrows) this.ui.dialog?.key(arrow);
    this.ui.changed();
  }

  private countClicks({ x, y }: Point): number {
    const [last, at] = [this.lastPress, performance.now()];
    const again = last.x === x && last.y === y && at - last.at < DOUBLE_CLICK_MS;
    this.lastPress = { x, y, at, clicks: again ? last.clicks + 1 : 1 };
    return this.lastPress.clicks;
  }

  private tileAt(point: Point): Tile | undefined {
    return this.ui.board.tiles.find(({ rect }) => contains(rect, point));
  }

  private get enabled(): boolean {
    return this.ui.settings.config.mouse;
  }
}
