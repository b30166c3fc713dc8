import { MAX_HISTORY_PAGE_ROWS } from '../../protocol/limits';
import type { HistoryRow } from '../../terminal/screen';
import { HistoryText } from './history-text';

export interface HistoryPage {
  first: number;
  end: number;
  from: number;
  cols: number;
  rows: HistoryRow[];
}

/** The `history` route. Without `from` it gives the newest rows. */
export type FetchHistory = (range: { from?: number; count: number }) => Promise<HistoryPage>;

/** Enough to hide a remote host's round trips, and few enough to let echoes through in between. */
const PAGES_AT_ONCE = 4;

/** A pane's rows as they were when copy mode began. They are fetched from the newest backwards. */
export class History {
  /** The oldest row that can still be had, the oldest that is here, and one past the newest. */
  first: number;
  from: number;
  readonly end: number;
  readonly cols: number;
  private rows: HistoryRow[];
  private plain?: HistoryText;

  static async open(fetch: FetchHistory): Promise<History> {
    return new History(fetch, await fetch({ count: MAX_HISTORY_PAGE_ROWS }));
  }

  private constructor(
    private readonly fetch: FetchHistory,
    newest: HistoryPage,
  ) {
    ({
      first: this.first,
      from: this.from,
      end: this.end,
      cols: this.cols,
      rows: this.rows,
    } = newest);
  }

  has(row: number): boolean {
    return this.from <= Math.max(row, this.first);
  }

  /** Fetches the next few pages on the way back to `row`. */
  async loadTowards(row: number): Promise<void> {
    const target = Math.max(row, this.first);
    const count = MAX_HISTORY_PAGE_ROWS;
    const length = Math.min(PAGES_AT_ONCE, Math.ceil((this.from - target) / count));
    const pages = await Promise.all(
      Array.from({ length }, (_, i) => this.fetch({ from: this.from - (i + 1) * count, count })),
    );
    for (const page of pages) {
      // Rows that have expired or been rewrapped since do not fit on to ours.
      const fits =
        page.cols === this.cols &&
        page.rows.length > 0 &&
        page.from + page.rows.length === this.from;
      if (!fits) {
        this.first = this.from;
        break;
      }
      this.rows = page.rows.concat(this.rows);
      this.from = page.from;
      this.first = Math.min(page.first, this.from);
      this.plain = undefined;
    }
  }

  ansi(row: number): string {
    return this.rows[row - this.from]?.ansi ?? '';
  }

  get text(): HistoryText {
    return (this.plain ??= new HistoryText(this.rows, this.from));
  }
}
