import type { Grid, Rect } from '../../terminal/grid';
import { textWidth } from '../../terminal/widths';
import type { TextField } from '../dialogs/text-field';
import type { Point } from '../layout/rect';
import { type HistoryText, type Place, type Span, countWhile } from './history-text';

/** Finds some text as it is written. Case matters only if the text has a capital. */
export function searchPattern(query: string): RegExp {
  const literal = query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(literal, query === query.toLowerCase() ? 'gi' : 'g');
}

/** Every place where some text occurs. */
export class Search {
  private found?: { text: HistoryText; starts: number[] };
  private readonly pattern: RegExp;

  constructor(
    readonly query: string,
    readonly up: boolean,
  ) {
    this.pattern = searchPattern(query);
  }

  /** The nearest match before or after an offset, going round the end if there is none. */
  next(
    text: HistoryText,
    offset: number,
    up: boolean,
  ): { start: number; wrapped: boolean } | undefined {
    const starts = this.startsIn(text);
    const index = up
      ? countWhile(starts, (start) => start < offset) - 1
      : countWhile(starts, (start) => start <= offset);
    const start = starts.at(index % starts.length);
    return start === undefined
      ? undefined
      : { start, wrapped: index < 0 || index === starts.length };
  }

  /** The matches that reach into a span. */
  within(text: HistoryText, span: Span): Span[] {
    const starts = this.startsIn(text);
    const { length } = this.query;
    const from = countWhile(starts, (start) => start + length <= span.start);
    const to = countWhile(starts, (start) => start < span.end);
    return starts.slice(from, to).map((start) => ({ start, end: start + length }));
  }

  /** How many matches there are, and how many begin at or before an offset. */
  progress(text: HistoryText, offset: number): { index: number; total: number } {
    const starts = this.startsIn(text);
    return { index: countWhile(starts, (start) => start <= offset), total: starts.length };
  }

  private startsIn(text: HistoryText): number[] {
    if (this.found?.text !== text) {
      const starts: number[] = [];
      while (this.pattern.test(text.all)) starts.push(this.pattern.lastIndex - this.query.length);
      this.found = { text, starts };
    }
    return this.found.starts;
  }
}

/** The search being typed, and where to go back to if it is cancelled. */
export interface Prompt {
  field: TextField;
  up: boolean;
  before?: { top: number; cursor: Place; search?: Search };
}

/** On the last row, or on the first while the match is on the last. Gives the caret's place in the pane. */
export function drawPrompt({ field, up }: Prompt, grid: Grid, rect: Rect, match: Point): Point {
  const y = match.y === rect.rows - 1 && field.value ? 0 : rect.rows - 1;
  const label = `search ${up ? 'up' : 'down'}: `;
  const before = [...(label + field.before.slice(-rect.cols))];
  while (textWidth(before.join('')) >= rect.cols) before.shift();
  grid.clear({ ...rect, y: rect.y + y, rows: 1 });
  const x = grid.write(rect.x, rect.y + y, before.join(''));
  grid.write(rect.x + x, rect.y + y, field.after, undefined, rect.cols - x);
  return { x, y };
}
