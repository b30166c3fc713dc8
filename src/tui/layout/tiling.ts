// Every layout cuts the area into bands, and each band into tiles.
import type { Size } from '../../protocol/agent';
import { type Direction, type Rect, clamp } from './rect';

export const LAYOUTS = ['grid', 'main', 'single'] as const;
export type Layout = (typeof LAYOUTS)[number];

/** Coding agents draw their input box and a few lines in this much, border included. */
const USEFUL: Size = { cols: 40, rows: 10 };
/** Three panes go side by side when each gets this many columns. */
const ROOMY_COLS = 60;
/** A person may shrink a pane this far: its border, and a row or two. */
export const SMALLEST: Size = { cols: 10, rows: 4 };

/** The relative thickness of each band, and the relative lengths of its tiles. */
export interface Shares {
  bands: number[];
  tiles: number[][];
}

function room({ cols, rows }: Size, most: Size): Size {
  return {
    cols: clamp(Math.floor(cols / USEFUL.cols), 1, most.cols),
    rows: clamp(Math.floor(rows / USEFUL.rows), 1, most.rows),
  };
}

export function panesPerPage(layout: Layout, area: Size): number {
  if (layout === 'single') return 1;
  const { cols, rows } = room(
    area,
    layout === 'grid' ? { cols: 3, rows: 3 } : { cols: 2, rows: 5 },
  );
  if (layout === 'grid') return cols * rows;
  return cols > 1 ? 1 + rows : 1;
}

export function evenShares(layout: Layout, area: Size, count: number): Shares {
  const ones = (length: number) => Array<number>(length).fill(1);
  if (count <= 1) return { bands: ones(count), tiles: ones(count).map(ones) };
  if (layout === 'main') return { bands: [3, 2], tiles: [[1], ones(count - 1)] };
  const most = room(area, { cols: 3, rows: 3 });
  const square = count === 3 && area.cols >= 3 * ROOMY_COLS ? 3 : Math.ceil(Math.sqrt(count));
  const across = clamp(square, Math.ceil(count / most.rows), most.cols);
  const bands = ones(Math.ceil(count / across));
  return { bands, tiles: bands.map((_, band) => ones(Math.min(across, count - band * across))) };
}

/** The edges of parts that fill `total` exactly. */
function edges(total: number, shares: number[]): number[] {
  const sum = shares.reduce((a, b) => a + b, 0);
  let before = 0;
  return [0, ...shares.map((share) => Math.round(((before += share) * total) / sum))];
}

function parts(total: number, shares: number[]): { start: number; length: number }[] {
  const at = edges(total, shares);
  return at.slice(1).map((end, index) => {
    const start = at[index] ?? 0;
    return { start, length: end - start };
  });
}

/** The bands of `main` are columns, and those of the others are rows. */
function axes(layout: Layout): [keyof Size, keyof Size] {
  return layout === 'main' ? ['cols', 'rows'] : ['rows', 'cols'];
}

export function tile(layout: Layout, area: Rect, shares: Shares): Rect[] {
  const [across, along] = axes(layout);
  return parts(area[across], shares.bands).flatMap((band, index) =>
    parts(area[along], shares.tiles[index] ?? []).map((part) => {
      const [x, y] = across === 'cols' ? [band, part] : [part, band];
      return { x: area.x + x.start, y: area.y + y.start, cols: x.length, rows: y.length };
    }),
  );
}

/** Moves one side of a tile right or down by `cells`. Undefined if that side is the area's own. */
export function moveSide(
  layout: Layout,
  area: Size,
  shares: Shares,
  move: { tile: number; side: Direction; cells: number },
): Shares | undefined {
  const places = shares.tiles.flatMap((tiles, band) => tiles.map((_, index) => ({ band, index })));
  const place = places[move.tile];
  if (!place) return undefined;
  const axis = move.side === 'left' || move.side === 'right' ? 'cols' : 'rows';
  const betweenBands = axis === axes(layout)[0];
  const before = betweenBands ? shares.bands : (shares.tiles[place.band] ?? []);
  const lengths = parts(area[axis], before).map((part) => part.length);

  const leading = move.side === 'left' || move.side === 'up';
  const first = (betweenBands ? place.band : place.index) - Number(leading);
  const [a, b] = [lengths[first], lengths[first + 1]];
  if (a === undefined || b === undefined || a + b < 2 * SMALLEST[axis]) return undefined;
  const moved = clamp(a + move.cells, SMALLEST[axis], a + b - SMALLEST[axis]);
  lengths.splice(first, 2, moved, a + b - moved);
  return betweenBands
    ? { ...shares, bands: lengths }
    : { ...shares, tiles: shares.tiles.with(place.band, lengths) };
}
