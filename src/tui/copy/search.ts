import { countWhile, type HistoryText, type Span } from './history-text';

/** Every place where some text occurs. Case matters only if the text has a capital. */
export class Search {
  private found?: { text: HistoryText; starts: number[] };
  private readonly pattern: RegExp;

  constructor(
    readonly query: string,
    readonly up: boolean,
  ) {
    const literal = query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    this.pattern = new RegExp(literal, query === query.toLowerCase() ? 'gi' : 'g');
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
