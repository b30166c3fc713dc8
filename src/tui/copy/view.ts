import type { Size } from '../../protocol/agent';
import { type Point, clamp } from '../layout/rect';
import type { History } from './history';
import { CLICKED_WORD, type Place, type Span, wordsAround } from './history-text';
import type { Search } from './search';

export type Unit = 'character' | 'word' | 'line';

/** Where copy mode is in a history: what shows, the cursor, the selection and the search. */
export class View {
  top: number;
  left = 0;
  cursor: Place;
  /** It reaches from `anchor` to the cursor, widened at both ends to whole units. */
  selection?: { anchor: Place; unit: Unit };
  search?: Search;
  /** How the last search went, until the next key. */
  note = '';

  constructor(
    readonly history: History,
    readonly size: Size,
    caret: Point,
  ) {
    this.top = this.lastTop;
    this.cursor = this.placeAt(caret);
  }

  /** The top row when the view is at the bottom, as the pane itself is. */
  get lastTop(): number {
    return Math.max(this.history.from, this.history.end - this.size.rows);
  }

  /** Where the cursor is in the history's text. */
  get offset(): number {
    return this.history.text.spanAt(this.cursor).start;
  }

  placeAt({ x, y }: Point): Place {
    return this.inside({ row: this.top + y, col: this.left + x });
  }

  /** Moves the cursor, and the view as little as keeps it in sight. */
  moveTo(place: Place): void {
    const { row, col } = (this.cursor = this.inside(place));
    this.top = clamp(this.top, row - this.size.rows + 1, row);
    this.left = clamp(this.left, col - this.size.cols + 1, col);
  }

  moveToOffset(offset: number | undefined): void {
    if (offset !== undefined) this.moveTo(this.history.text.placeOf(offset));
  }

  /** Moves the view, and the cursor as little as keeps it in sight. */
  scroll(rows: number): void {
    this.top = clamp(this.top + rows, this.history.from, this.lastTop);
    const row = clamp(this.cursor.row, this.top, this.top + this.size.rows - 1);
    this.cursor = { ...this.cursor, row };
  }

  /** Moves both together. */
  page(rows: number): void {
    const row = this.cursor.row + rows;
    this.scroll(rows);
    this.moveTo({ ...this.cursor, row });
  }

  /** Starts a selection, changes its unit, or ends it if it already has this one. */
  select(unit: Unit): void {
    const { selection } = this;
    this.selection =
      selection?.unit === unit ? undefined : { anchor: selection?.anchor ?? this.cursor, unit };
  }

  selected(): Span | undefined {
    if (!this.selection) return undefined;
    const { anchor, unit } = this.selection;
    const [a, b] = [this.unitAt(anchor, unit), this.unitAt(this.cursor, unit)];
    return { start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) };
  }

  unitAt(place: Place, unit: Unit): Span {
    const { text } = this.history;
    const cluster = text.spanAt(place);
    if (unit === 'character') return cluster;
    if (unit === 'line') return text.lineAt(cluster.start);
    const words = wordsAround(text.all, cluster.start, CLICKED_WORD);
    return words.find(({ start, end }) => start <= cluster.start && cluster.start < end) ?? cluster;
  }

  /** Goes to the next match, in the direction of the search or against it. */
  findNext(reverse = false): void {
    const { search, history } = this;
    if (!search) return;
    const match = search.next(history.text, this.offset, search.up !== reverse);
    if (!match) return;
    const place = history.text.placeOf(match.start);
    // A match that is out of sight comes to the middle, with its context.
    if (place.row < this.top || place.row >= this.top + this.size.rows) {
      this.scroll(place.row - (this.size.rows >> 1) - this.top);
    }
    this.moveTo(place);
    this.note = match.wrapped ? 'wrapped' : '';
  }

  /** Goes to where a view of another size was, with its cursor and its search. */
  takeOver(old: View): void {
    this.search = old.search;
    // Rows keep their numbers unless they are rewrapped.
    if (old.history.cols === this.history.cols) {
      this.scroll(old.top - this.top);
      this.selection = old.selection;
      return this.moveTo(old.cursor);
    }
    const depth = (old.lastTop - old.top) / Math.max(1, old.lastTop - old.history.first);
    this.scroll(-Math.round(depth * (this.lastTop - this.history.first)));
    const y = Math.min(old.cursor.row - old.top, this.size.rows - 1);
    this.moveTo(this.placeAt({ x: old.cursor.col, y }));
  }

  private inside({ row, col }: Place): Place {
    const { from, end, cols } = this.history;
    return { row: clamp(row, from, end - 1), col: clamp(col, 0, cols - 1) };
  }
}
