import type { Comment } from '../../protocol/routes/comments';
import { wordWrapped } from '../chrome/line';
import { searchPattern } from '../copy/search';
import { clamp } from '../layout/rect';
import { findComment, placeOf } from './comments';
import { type Line, nearest, numberOf, type Patch } from './patch';

/** One row of a review. A comment has no patch if its file is not in the change that is shown. */
export type Entry = { patch?: Patch; text: string } & (
  | { type: 'file'; patch: Patch }
  | { type: 'line'; patch: Patch; line: Line; index: number }
  | { type: 'comment'; comment: Comment }
  | { type: 'hunk' | 'remark' }
);

function commentEntries(comment: Comment, text: string, cols: number, patch?: Patch): Entry[] {
  return wordWrapped(text, cols).map((row) => ({ type: 'comment', patch, comment, text: row }));
}

/** Each comment stands under its last line. One whose code has gone stands at the top, with its place. */
function entriesOf(patches: Patch[], comments: Comment[], cols: number): Entry[] {
  const adrift = (comment: Comment, patch?: Patch) =>
    commentEntries(comment, `${placeOf(comment)}: ${comment.text}`, cols, patch);
  const entries = comments
    .filter(({ path }) => !patches.some(({ file }) => file.path === path))
    .flatMap((comment) => adrift(comment));
  for (const patch of patches) {
    const { file, lines, remarks } = patch;
    entries.push({ type: 'file', patch, text: file.path });
    for (const text of remarks) entries.push({ type: 'remark', patch, text });
    const below = new Map<number, Entry[]>();
    for (const comment of comments.filter(({ path }) => path === file.path)) {
      const first = findComment(patch, comment);
      const last = Math.min((first ?? 0) + comment.count, lines.length) - 1;
      const own = commentEntries(comment, comment.text, cols, patch);
      if (first === undefined) entries.push(...adrift(comment, patch));
      else below.set(last, [...(below.get(last) ?? []), ...own]);
    }
    lines.forEach((line, index) => {
      if (line.heading) entries.push({ type: 'hunk', patch, text: line.heading });
      entries.push({ type: 'line', patch, line, index, text: line.text });
      if (line.remark) entries.push({ type: 'remark', patch, text: line.remark });
      entries.push(...(below.get(index) ?? []));
    });
    entries.push({ type: 'remark', patch, text: '' });
  }
  return entries.slice(0, patches.length ? -1 : undefined);
}

/** The rows of a review, and the person's place in them, which stays on its code as they change. */
export class Listing {
  entries: Entry[] = [];
  cursor = 0;
  /** The other end of a range that is being chosen. */
  mark?: number;
  top = 0;
  /** How many characters are scrolled out on the left. */
  left = 0;
  rows = 20;
  codeCols = 60;
  search?: RegExp;
  private shown?: { patches: Patch[]; comments: Comment[]; cols: number };
  /** Where the cursor was when its line went, as it does if a file is read while it is being written. */
  private lost?: { entries: Entry[]; cursor: number };

  get current(): Entry | undefined {
    return this.entries[this.cursor];
  }

  /** The line of code at the cursor, or the last one above it in its file. */
  get line(): Line | undefined {
    const { entries, cursor, current } = this;
    const entry = entries.findLast(({ type }, at) => at <= cursor && type === 'line');
    return entry?.type === 'line' && entry.patch === current?.patch ? entry.line : undefined;
  }

  /** The chosen lines of the cursor's file. */
  get range(): Line[] {
    const [from, to] = [this.cursor, this.mark ?? this.cursor].sort((a, b) => a - b);
    const chosen = this.entries.slice(from, (to ?? 0) + 1);
    const { patch } = this.current ?? {};
    return chosen.flatMap((entry) =>
      entry.type === 'line' && entry.patch === patch ? entry.line : [],
    );
  }

  isChosen(at: number): boolean {
    const { cursor, mark = cursor } = this;
    const inRange = at >= Math.min(cursor, mark) && at <= Math.max(cursor, mark);
    return inRange && this.entries[at]?.patch === this.current?.patch;
  }

  /** `cols` is the width for comments. */
  show(patches: Patch[], comments: Comment[], cols = this.shown?.cols ?? 60): void {
    const { shown, entries: before, cursor, mark } = this;
    if (shown?.patches === patches && shown.comments === comments && shown.cols === cols) return;
    this.shown = { patches, comments, cols };
    this.entries = entriesOf(patches, comments, cols);
    const from = (mark === undefined && this.lost) || { entries: before, cursor };
    this.cursor = this.follow(from.entries, from.cursor);
    const was = from.entries[from.cursor];
    this.lost = was?.type === 'line' && was.text !== this.current?.text ? from : undefined;
    this.mark = mark === undefined ? undefined : this.follow(before, mark);
    this.top = Math.max(0, this.top + this.cursor - cursor);
  }

  moveTo(at: number): void {
    if (at !== this.cursor) this.lost = undefined;
    this.cursor = clamp(at, 0, this.entries.length - 1);
    this.top = clamp(this.top, this.cursor - this.rows + 1, this.cursor);
  }

  /** Moves the view and the cursor together. */
  page(rows: number): void {
    this.top = clamp(this.top + rows, 0, Math.max(this.top, this.entries.length - this.rows));
    this.moveTo(this.cursor + rows);
  }

  /** Goes to the next or previous row that fits, and puts it `above` rows from the top. */
  seek(step: 1 | -1, fits: (entry: Entry) => boolean, { above = 0, wrap = false } = {}): boolean {
    const { entries, cursor } = this;
    const most = wrap ? entries.length : step > 0 ? entries.length - cursor - 1 : cursor;
    for (let steps = 1; steps <= most; steps++) {
      const at = (cursor + step * steps + entries.length) % entries.length;
      const entry = entries[at];
      if (!entry || !fits(entry)) continue;
      const inSight = at >= this.top && at < this.top + this.rows;
      if (!above || !inSight) this.top = Math.max(0, at - above);
      this.moveTo(at);
      return true;
    }
    return false;
  }

  /** Goes to the first match from the cursor on. An empty query ends the search. */
  searchFor(query: string): void {
    this.search = query ? searchPattern(query) : undefined;
    if (!this.showMatch(this.current)) this.findMatch(1);
  }

  findMatch(step: 1 | -1): void {
    this.seek(step, (entry) => this.showMatch(entry), { above: this.rows >> 1, wrap: true });
  }

  goToFile(path: string): void {
    this.seek(1, (entry) => entry.type === 'file' && entry.text === path, { wrap: true });
  }

  /** Whether the row has a match. If so, it scrolls sideways to it. */
  private showMatch(entry: Entry | undefined): boolean {
    const at = entry && this.search ? entry.text.search(this.search) : -1;
    if (at >= 0) this.left = at < 0.75 * this.codeCols ? 0 : at - (this.codeCols >> 1);
    return at >= 0;
  }

  /** Where a row of the last listing is in this one: on the same code, or else near its number. */
  private follow(before: Entry[], at: number): number {
    const { entries } = this;
    const anchor = before.findLastIndex(({ type }, i) => i <= at && /line|file/.test(type));
    const was = before[anchor];
    const heading = entries.findIndex(
      ({ type, text }) => type === 'file' && text === was?.patch?.file.path,
    );
    const patch = entries[heading]?.patch;
    if (!was || !patch) return clamp(anchor < 0 ? at : 0, 0, entries.length - 1);
    let now = heading;
    if (was.type === 'line') {
      const { lines } = patch;
      const number = numberOf(was.line);
      const same = (i: number) =>
        lines[i]?.text === was.text && (lines[i].sign === '-') === (was.line.sign === '-');
      const line = lines[nearest(lines, number, same) ?? nearest(lines, number, () => true) ?? -1];
      if (line) now = entries.findIndex((entry) => entry.type === 'line' && entry.line === line);
    }
    const rest = entries[now + at - anchor]?.type === before[at]?.type ? at - anchor : 0;
    return now + rest;
  }
}
