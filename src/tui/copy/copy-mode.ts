import type { Size } from '../../protocol/agent';
import { messageOf } from '../../protocol/errors';
import { printableLine } from '../../protocol/text';
import type { Grid, Rect } from '../../terminal/grid';
import { Button, type Key, type Mouse } from '../../terminal/input/events';
import { commandName, keyName } from '../../terminal/input/key-names';
import type { Cursor } from '../../terminal/modes';
import { TextField } from '../dialogs/text-field';
import type { Point } from '../layout/rect';
import type { FetchHistory } from './history';
import type { Place } from './history-text';
import { MOTIONS } from './motions';
import { Navigator } from './navigator';
import { type Prompt, Search, drawPrompt } from './search';
import type { Unit, View } from './view';
import { ViewPainter } from './view-painter';

/** As most terminals scroll for one notch of the wheel. */
export const WHEEL_ROWS = 3;
const MAX_COUNT = 999;
const MAX_QUERY_LENGTH = 1000;
const STEADY_BLOCK = 2;
const UNIT_OF_CLICKS: Unit[] = ['character', 'word', 'line'];

export interface CopyModeOptions {
  fetchHistory: FetchHistory;
  size: Size;
  /** Where the cursor starts, within the pane. */
  caret: Point;
  /** Opened by the mouse, it ends once the view is back at the bottom with nothing selected. */
  byMouse?: boolean;
  /** What `draw` or `status` give may have changed. */
  onChange(): void;
  onCopy(text: string): void;
  /** Called once. `problem` is set if the history could not be fetched. */
  onExit(problem?: string): void;
}

/** Scrolling, selecting and searching in one pane's history, which output no longer moves. */
export class CopyMode {
  private navigator: Navigator;
  private readonly painter = new ViewPainter();
  private prompt?: Prompt;
  private count = 0;
  /** The left button is down, and was pressed here. */
  private pressed?: Place;
  private closed = false;

  constructor(private readonly options: CopyModeOptions) {
    this.navigator = this.open(options.size);
  }

  /** One line for the pane's border. */
  get status(): string {
    const { view, isFetching } = this.navigator;
    if (!view || isFetching) return 'copy: loading';
    const { history, search } = view;
    const position = `copy ${view.lastTop - view.top}/${view.lastTop - history.first}`;
    if (!search) return position;
    const { index, total } = search.progress(history.text, view.offset);
    return `${position}, ${total ? `match ${index}/${total}` : 'no match'} ${view.note}`.trimEnd();
  }

  /** Draws nothing until the first rows have come. Gives the cursor's place in the grid. */
  draw(grid: Grid, rect: Rect): Cursor | undefined {
    const { view } = this.navigator;
    if (!view) return undefined;
    this.painter.paint(view, grid, rect);
    const cursor = { x: view.cursor.col - view.left, y: view.cursor.row - view.top };
    const { x, y } = this.prompt ? drawPrompt(this.prompt, grid, rect, cursor) : cursor;
    return { x: rect.x + x, y: rect.y + y, visible: true, shape: STEADY_BLOCK };
  }

  key(key: Key): void {
    if (key.action === 'release') return;
    if (this.prompt) this.promptKey(this.prompt, key);
    else this.command(commandName(key));
    this.changed();
  }

  paste(text: string): void {
    if (!this.prompt) return;
    this.prompt.field.insert(printableLine(text.slice(0, MAX_QUERY_LENGTH)));
    this.searchAsTyped(this.prompt);
    this.changed();
  }

  /** In the pane's coordinates, which a drag may leave. `clicks` counts quick presses in one place. */
  mouse(event: Mouse, clicks = 1): void {
    this.navigator.step((view) => {
      const { action, button } = event;
      if (button === Button.wheelUp) view.scroll(-WHEEL_ROWS);
      else if (button === Button.wheelDown) view.scroll(WHEEL_ROWS);
      else if (action === 'press' && button === Button.left) this.press(view, event, clicks);
      else if (action === 'move' && this.pressed) this.drag(view, event, this.pressed);
      else if (action === 'release' && this.pressed) this.release(view);
      const idle = view.top === view.lastTop && !view.selection && !this.pressed && !this.prompt;
      if (idle && this.options.byMouse && action !== 'move') this.exit();
    });
    this.changed();
  }

  startSearch(up: boolean): void {
    this.prompt = { field: new TextField(), up };
    this.anchor(this.prompt);
    this.changed();
  }

  /** The pane or its screen has a new size. Rows are rewrapped then, so they are fetched afresh. */
  resize(size: Size): void {
    const old = this.navigator.view;
    const waiting = this.navigator.close();
    this.navigator = this.open(size);
    this.pressed = undefined;
    if (old && (old.top < old.lastTop || old.selection))
      this.navigator.step((view) => view.takeOver(old), true);
    if (this.prompt && old) this.anchor(this.prompt);
    for (const { run, far } of waiting) this.navigator.step(run, far);
  }

  /** Ends it without calling `onExit`. */
  close(): void {
    this.closed = true;
    this.navigator.close();
    this.painter.dispose();
  }

  private open(size: Size): Navigator {
    const navigator = new Navigator(this.options.fetchHistory, size, this.options.caret, {
      changed: () => this.changed(),
      failed: (error) => this.exit(`history is not available: ${messageOf(error)}`),
    });
    navigator.step(() => {});
    return navigator;
  }

  private command(name: string): void {
    const { navigator, count } = this;
    const digit = /^\d$/.test(name) && (count > 0 || name !== '0');
    this.count = digit ? Math.min(count * 10 + Number(name), MAX_COUNT) : 0;
    if (digit) return;
    // Leaving never waits for a fetch.
    if (name === 'q' || name === 'C-c' || (name === 'Escape' && navigator.isFetching)) this.exit();
    else if (name === 'Escape')
      navigator.step((view) => (view.selection ? (view.selection = undefined) : this.exit()));
    else if (name === '/' || name === 'C-s') this.startSearch(false);
    else if (name === '?' || name === 'C-r') this.startSearch(true);
    else if (['y', 'Y', 'Enter'].includes(name))
      navigator.step((view) => this.yank(view, name !== 'Enter'));
    const motion = MOTIONS.find(({ keys }) => keys.includes(name));
    for (let i = 0; motion && i < (count || 1); i++) {
      navigator.step((view) => {
        view.note = '';
        motion.run(view);
      }, motion.far);
    }
  }

  private yank(view: View, lineIfNothing: boolean): void {
    if (lineIfNothing && !view.selection) view.select('line');
    this.copy(view);
    this.exit();
  }

  private copy(view: View): void {
    const span = view.selected();
    if (span && span.end > span.start) this.options.onCopy(view.history.text.slice(span));
  }

  private promptKey(prompt: Prompt, key: Key): void {
    const name = keyName(key);
    const { field } = prompt;
    const cancelled = name === 'Escape' || name === 'C-c' || (name === 'BSpace' && !field.value);
    if (cancelled) field.value = '';
    else if (name !== 'Enter') field.key(key);
    if (cancelled || name === 'Enter') this.prompt = undefined;
    if (name !== 'Enter') this.searchAsTyped(prompt);
    // As in vi, an empty search repeats the last one.
    else if (!field.value)
      this.navigator.step((view) => view.findNext(view.search?.up !== prompt.up));
  }

  /** A far step, so that the history is fetched while the person types. */
  private anchor(prompt: Prompt): void {
    this.navigator.step(
      ({ top, cursor, search }) => (prompt.before = { top, cursor, search }),
      true,
    );
  }

  private searchAsTyped(prompt: Prompt): void {
    const query = prompt.field.value.slice(0, MAX_QUERY_LENGTH);
    this.navigator.step((view) => {
      // A later key has already made this query stale.
      if (query !== prompt.field.value.slice(0, MAX_QUERY_LENGTH)) return;
      Object.assign(view, prompt.before, { note: '' });
      if (!query) return;
      view.search = new Search(query, prompt.up);
      view.findNext();
    }, true);
  }

  private press(view: View, point: Point, clicks: number): void {
    view.moveTo((this.pressed = view.placeAt(point)));
    const unit = UNIT_OF_CLICKS[clicks - 1] ?? 'line';
    view.selection = clicks > 1 ? { anchor: view.cursor, unit } : undefined;
  }

  /** Past the pane's top or bottom, each movement scrolls by a row. */
  private drag(view: View, { x, y }: Point, anchor: Place): void {
    view.selection ??= { anchor, unit: 'character' };
    view.moveTo(view.placeAt({ x, y: Math.max(-1, Math.min(y, view.size.rows)) }));
  }

  private release(view: View): void {
    this.copy(view);
    view.selection = this.pressed = undefined;
  }

  private changed(): void {
    if (!this.closed) this.options.onChange();
  }

  private exit(problem?: string): void {
    if (this.closed) return;
    this.close();
    this.options.onExit(problem);
  }
}
