import { Button, type Mouse, key } from '../../terminal/input/events';
import type { Tile } from '../layout/board';
import { type Direction, type Point, contains } from '../layout/rect';
import type { Pane } from '../panes/pane';
import type { Session } from '../session';

/** As most terminals scroll for one notch of the wheel. */
const WHEEL_ROWS = 3;

/** What a held button is doing. A drag stays with what it began on, wherever it goes. */
type Drag =
  | { of: 'nothing' }
  | { of: 'program'; pane: Pane }
  | { of: 'border'; number: number; sides: Direction[] };

function isWheel({ button }: Mouse): boolean {
  return button >= Button.wheelUp && button < 2 * Button.wheelUp;
}

/** Decides what each mouse event means. */
export class Pointer {
  private drag: Drag = { of: 'nothing' };

  constructor(private readonly session: Session) {}

  mouse(event: Mouse): void {
    const { session, drag } = this;
    if (session.dialog) return this.scrollDialog(event);
    if (event.action === 'press') return isWheel(event) ? this.wheel(event) : this.press(event);
    if (event.action === 'release') this.drag = { of: 'nothing' };

    const { focused } = session.panes;
    if (drag.of === 'border') this.moveBorder(drag, event);
    else if (drag.of === 'program' && drag.pane === focused) focused.send(event);
    else if (focused && contains(focused.rect, event)) focused.send(event);
  }

  private press(event: Mouse): void {
    const { board, panes, settings } = this.session;
    const tile = this.tileAt(event);
    const pane = panes.of(tile?.agent);
    if (!tile || !pane) return;
    if (pane !== panes.focused) {
      if (!settings.config.mouse) return;
      board.focus(tile.agent.id);
      this.session.changed();
    }
    if (contains(pane.rect, event)) {
      this.drag = { of: 'program', pane };
      pane.send(event);
    } else if (settings.config.mouse) {
      this.drag = { of: 'border', number: tile.number, sides: sidesAt(tile, event) };
    }
  }

  private wheel(event: Mouse): void {
    const pane = this.session.panes.of(this.tileAt(event)?.agent);
    pane?.send(event);
  }

  private moveBorder({ number, sides }: Extract<Drag, { of: 'border' }>, { x, y }: Point): void {
    const { board } = this.session;
    const rect = board.tiles.find((tile) => tile.number === number)?.rect;
    if (!rect) return;
    const cells = {
      ...{ left: x - rect.x, right: x - (rect.x + rect.cols - 1) },
      ...{ up: y - rect.y, down: y - (rect.y + rect.rows - 1) },
    };
    for (const side of sides) if (cells[side]) board.moveSide(number, side, cells[side]);
    this.session.changed();
  }

  private scrollDialog({ action, button }: Mouse): void {
    const name = { [Button.wheelUp]: 'Up', [Button.wheelDown]: 'Down' }[button];
    if (!name || action !== 'press') return;
    for (let row = 0; row < WHEEL_ROWS; row++) this.session.dialog?.key(key(name));
    this.session.changed();
  }

  private tileAt(point: Point): Tile | undefined {
    return this.session.board.tiles.find(({ rect }) => contains(rect, point));
  }
}

function sidesAt({ rect }: Tile, { x, y }: Point): Direction[] {
  const on: [Direction, boolean][] = [
    ['left', x === rect.x],
    ['right', x === rect.x + rect.cols - 1],
    ['up', y === rect.y],
    ['down', y === rect.y + rect.rows - 1],
  ];
  return on.filter(([, touched]) => touched).map(([side]) => side);
}
