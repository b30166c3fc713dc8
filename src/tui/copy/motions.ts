import { BIG_WORD, type Span, WORD, wordsAround } from './history-text';
import type { View } from './view';

export interface Motion {
  /** Names as `keyName` gives them. */
  keys: string[];
  run(view: View): void;
  /** It may go anywhere, so the whole history is fetched first. */
  far?: boolean;
}

const rowSpan = (view: View) => view.history.text.rowSpan(view.cursor.row);
const rowText = (view: View, row: number) =>
  view.history.text.slice(view.history.text.rowSpan(row));
const toRow = (view: View, row: number) => view.moveTo({ ...view.cursor, row });
const half = (view: View) => Math.ceil(view.size.rows / 2);

/** To a neighbouring cluster, or by one cell where the row has no text. */
function step(view: View, by: 1 | -1): void {
  const { text } = view.history;
  const { row, col } = view.cursor;
  const here = text.spanAt(view.cursor);
  const sameCluster =
    here.end > here.start && text.spanAt({ row, col: col + by }).start === here.start;
  view.moveTo({ row, col: col + (sameCluster ? 2 * by : by) });
}

function toParagraph(view: View, by: 1 | -1): void {
  const { from, end } = view.history;
  let { row } = view.cursor;
  const inside = () => row >= from && row < end;
  while (inside() && !rowText(view, row)) row += by;
  while (inside() && rowText(view, row)) row += by;
  view.moveTo({ row, col: 0 });
}

function wordMotions(next: string[], end: string[], back: string[], pattern: RegExp): Motion[] {
  const motion = (
    keys: string[],
    pick: (words: Span[], here: Span) => number | undefined,
  ): Motion => ({
    keys,
    run(view) {
      const here = view.history.text.spanAt(view.cursor);
      view.moveToOffset(pick(wordsAround(view.history.text.all, here.start, pattern), here));
    },
  });
  return [
    motion(next, (words, here) => words.find((word) => word.start > here.start)?.start),
    motion(
      end,
      (words, here) => (words.find((word) => word.end > here.end)?.end ?? here.start + 1) - 1,
    ),
    motion(back, (words, here) => words.findLast((word) => word.start < here.start)?.start),
  ];
}

function toOtherEnd(view: View): void {
  const { selection, cursor } = view;
  if (!selection) return;
  view.moveTo(selection.anchor);
  selection.anchor = cursor;
}

/** The keys of copy mode that act on the view alone. */
export const MOTIONS: Motion[] = [
  { keys: ['h', 'Left', 'BSpace'], run: (view) => step(view, -1) },
  { keys: ['l', 'Right'], run: (view) => step(view, 1) },
  { keys: ['k', 'Up', 'C-p'], run: (view) => toRow(view, view.cursor.row - 1) },
  { keys: ['j', 'Down', 'C-n'], run: (view) => toRow(view, view.cursor.row + 1) },
  { keys: ['0', 'Home', 'C-a'], run: (view) => view.moveToOffset(rowSpan(view).start) },
  {
    keys: ['^'],
    run: (view) =>
      view.moveToOffset(rowSpan(view).end - rowText(view, view.cursor.row).trimStart().length),
  },
  {
    keys: ['$', 'End'],
    run(view) {
      const { start, end } = view.unitAt(view.cursor, 'line');
      view.moveToOffset(Math.max(start, end - 1));
    },
  },
  ...wordMotions(['w'], ['e', 'C-Right', 'M-f'], ['b', 'C-Left', 'M-b'], WORD),
  ...wordMotions(['W'], ['E'], ['B'], BIG_WORD),
  { keys: ['{'], run: (view) => toParagraph(view, -1), far: true },
  { keys: ['}'], run: (view) => toParagraph(view, 1) },
  { keys: ['H'], run: (view) => toRow(view, view.top) },
  { keys: ['M'], run: (view) => toRow(view, view.top + half(view) - 1) },
  { keys: ['L'], run: (view) => toRow(view, view.top + view.size.rows - 1) },
  { keys: ['C-y', 'K', 'C-Up'], run: (view) => view.scroll(-1) },
  { keys: ['C-e', 'J', 'C-Down'], run: (view) => view.scroll(1) },
  { keys: ['C-u'], run: (view) => view.page(-half(view)) },
  { keys: ['C-d'], run: (view) => view.page(half(view)) },
  { keys: ['C-b', 'PageUp'], run: (view) => view.page(-view.size.rows) },
  { keys: ['C-f', 'PageDown'], run: (view) => view.page(view.size.rows) },
  { keys: ['g', 'C-Home'], run: (view) => view.moveToOffset(0), far: true },
  { keys: ['G', 'C-End'], run: (view) => view.moveTo({ row: view.history.end - 1, col: 0 }) },
  { keys: ['v', 'Space'], run: (view) => view.select('character') },
  { keys: ['V'], run: (view) => view.select('line') },
  { keys: ['o'], run: toOtherEnd },
  { keys: ['n'], run: (view) => view.findNext(), far: true },
  { keys: ['N'], run: (view) => view.findNext(true), far: true },
];
