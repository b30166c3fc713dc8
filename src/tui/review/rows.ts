// A review as rows of spans: the list of files on the left, and the listing beside it.
import type { ChangedFile } from '../../protocol/routes/worktrees';
import { revealed } from '../../protocol/text';
import { column, type Row, type Span, tailOf, widthOf } from '../chrome/line';
import type { Theme, Tone } from '../chrome/theme';
import { clamp } from '../layout/rect';
import type { Entry, Listing } from './listing';
import { numberOf, type Patch } from './patch';

/** In a narrower review the list would leave no room for code. */
const LIST_FROM_COLS = 74;
const LIST_COLS = { least: 20, most: 40 };
/** In a narrower list the counts of lines give way to the names. */
const COUNTS_FROM_COLS = 26;
const NUMBER_COLS = 5;
/** A row's pointer, number and sign. */
export const GUTTER_COLS = NUMBER_COLS + 3;

const STATUS_TONES: Record<ChangedFile['status'], Tone> = {
  added: 'good',
  modified: 'warning',
  deleted: 'bad',
  renamed: 'accent',
};
const SIGNS = {
  '+': { tone: 'good', on: 'added' },
  '-': { tone: 'bad', on: 'removed' },
  ' ': { tone: undefined, on: undefined },
} as const;

export interface Look {
  cols: number;
  theme: Theme;
  patches: Patch[];
  /** The paths that would not merge. */
  conflicts: Set<string>;
  colourLine?: (patch: Patch, index: number) => Span[] | undefined;
}

/** The width of the list of files, with the rule beside it. */
export function listCols(cols: number): number {
  return cols < LIST_FROM_COLS ? 0 : clamp(cols >> 2, LIST_COLS.least, LIST_COLS.most);
}

/** With `cols`, the path is cut or padded so that the whole is that wide. */
export function fileSpans(
  file: ChangedFile,
  look: Pick<Look, 'conflicts' | 'theme'>,
  cols?: number,
): Span[] {
  const { status, path, from, added, removed } = file;
  const mark: Span = look.conflicts.has(path)
    ? { text: '! ', tone: 'bad', bold: true }
    : { text: `${status.charAt(0).toUpperCase()} `, tone: STATUS_TONES[status] };
  const counts: Span[] = [
    { text: added ? ` +${added}` : '', tone: 'good' },
    { text: removed ? ` -${removed}` : '', tone: 'bad' },
  ];
  if (!cols)
    return [mark, { text: revealed(from ? `${from} -> ${path}` : path), bold: true }, ...counts];
  if (cols < COUNTS_FROM_COLS) counts.length = 0;
  const { ellipsis } = look.theme.glyphs;
  const room = Math.max(1, cols - widthOf([mark, ...counts]));
  return [mark, { text: column(tailOf(path, room, ellipsis), room, ellipsis) }, ...counts];
}

export function listingRows(listing: Listing, look: Look): Row[] {
  const { patches, theme } = look;
  const cols = listCols(look.cols);
  const current = listing.current?.patch;
  const middle = patches.findIndex((patch) => patch === current) - (listing.rows >> 1);
  const firstFile = clamp(middle, 0, patches.length - listing.rows);
  const rule: Span = { text: ` ${theme.glyphs.border.charAt(5)}`, tone: 'quiet' };

  return Array.from({ length: listing.rows }, (_, y) => {
    const at = listing.top + y;
    const entry = listing.entries[at];
    const { left = [], fill } = entry ? entryRow(entry, at, listing, look) : {};
    const patch = patches[firstFile + y];
    const listed = patch
      ? fileSpans(patch.file, look, cols - 2).map((span): Span => ({
          ...span,
          on: patch === current ? 'chosen' : undefined,
          click: () => listing.goToFile(patch.file.path),
        }))
      : [{ text: ' '.repeat(Math.max(0, cols - 2)) }];
    return {
      left: cols ? [...listed, rule, ...left] : left,
      fill,
      click: () => listing.moveTo(at),
    };
  });
}

function entryRow(entry: Entry, at: number, listing: Listing, look: Look): Row {
  const { glyphs } = look.theme;
  const on = listing.isChosen(at) ? 'chosen' : undefined;
  const pointer: Span = {
    text: at === listing.cursor ? glyphs.pointer : ' ',
    tone: 'accent',
    bold: true,
    on,
  };
  if (entry.type === 'file') return { left: [pointer, ...fileSpans(entry.patch.file, look)] };
  const number = entry.type === 'line' ? String(numberOf(entry.line)) : '';
  const gutter: Span[] = [
    pointer,
    { text: `${number.padStart(NUMBER_COLS)} `, tone: on ? 'plain' : 'quiet', on },
  ];
  if (entry.type === 'comment') {
    const text = `${glyphs.focusBorder.charAt(5)} ${entry.text}`;
    return { left: [...gutter, { text, tone: 'accent', bold: true }] };
  }
  if (entry.type !== 'line') return { left: [...gutter, { text: entry.text, tone: 'quiet' }] };

  const { sign, text } = entry.line;
  const tint = SIGNS[sign];
  const spans = look.colourLine?.(entry.patch, entry.index) ?? [{ text }];
  // No cell holds more than a few characters, so a very long line costs no more than a short one.
  const code = visible(spans, listing.left, listing.left + 4 * look.cols, text, listing.search);
  return {
    left: [...gutter, { text: sign, ...tint }, ...code.map((span) => ({ ...span, on: tint.on }))],
    fill: { text: ' ', on: tint.on },
  };
}

/** The characters from `from` up to `to` of the spans that make up `text`, with its matches inverted. */
function visible(spans: Span[], from: number, to: number, text: string, search?: RegExp): Span[] {
  const matches = search ? [...text.slice(0, to).matchAll(search)] : [];
  const edges = matches.flatMap(({ index, 0: match }) => [index, index + match.length]);
  const pieces: Span[] = [];
  let [start, passed] = [0, 0];
  for (const span of spans) {
    const end = Math.min(start + span.text.length, to);
    for (let at = Math.max(start, from); at < end;) {
      while ((edges[passed] ?? Infinity) <= at) passed++;
      const next = Math.min(edges[passed] ?? end, end);
      pieces.push({ ...span, text: text.slice(at, next), inverse: passed % 2 === 1 });
      at = next;
    }
    start += span.text.length;
  }
  return pieces;
}
