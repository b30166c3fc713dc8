import type { Grid, Scroll } from './grid';
import { type Row, SPACE } from './row';

/** What scrolling costs, counted in cells that could have been written for as many bytes. */
const SCROLL_COST = 24;
/** One cell in this many is looked at, starting at another column in each row. */
const SAMPLE = 4;

/**
 * Which of a frame's scrolls a terminal that shows `shown` should follow. It scrolls whole rows, so
 * a pane's scroll is followed only if its neighbours lose less than it gains.
 */
export function worthScrolling(grid: Grid, shown: Row[]): Scroll[] {
  if (grid.scrolls.size === 0) return [];
  const cost = (scroll: Scroll) => cellsToWrite(grid, shown, scroll);
  const options = [...grid.scrolls.values()]
    .filter(({ top, bottom, count }) => top >= 0 && bottom <= shown.length && count < bottom - top)
    .map((scroll) => ({ scroll, gain: cost({ ...scroll, count: 0 }) - cost(scroll) }))
    .filter(({ gain }) => gain > SCROLL_COST)
    .sort((a, b) => b.gain - a.gain);
  const chosen: Scroll[] = [];
  for (const { scroll } of options) {
    const overlaps = chosen.some(({ top, bottom }) => top < scroll.bottom && scroll.top < bottom);
    if (!overlaps) chosen.push(scroll);
  }
  return chosen;
}

/** An estimate, from the characters alone. */
function cellsToWrite(grid: Grid, shown: Row[], { top, bottom, count }: Scroll): number {
  let cells = 0;
  for (let y = top; y < bottom; y++) {
    const next = grid.rows[y];
    const before = y + count < bottom ? shown[y + count] : undefined;
    for (let x = y % SAMPLE; next && x < next.cols; x += SAMPLE) {
      if (next.content(x) !== (before ? before.content(x) : SPACE)) cells += SAMPLE;
    }
  }
  return cells;
}
