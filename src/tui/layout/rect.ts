import type { Size } from '../../protocol/agent';
import type { Rect } from '../../terminal/grid';

export interface Point {
  x: number;
  y: number;
}

export type { Rect };
export type Direction = 'left' | 'right' | 'up' | 'down';

export function contains(rect: Rect, { x, y }: Point): boolean {
  return x >= rect.x && x < rect.x + rect.cols && y >= rect.y && y < rect.y + rect.rows;
}

export function sameSize(a: Size, b: Size): boolean {
  return a.cols === b.cols && a.rows === b.rows;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

/** What a border leaves, but never less than the smallest screen. */
export function inside({ x, y, cols, rows }: Rect): Rect {
  return { x: x + 1, y: y + 1, cols: Math.max(2, cols - 2), rows: Math.max(1, rows - 2) };
}

/** The index of the rectangle that touches that side of `from` along the longest stretch. */
export function neighbour(rects: Rect[], from: Rect, side: Direction): number | undefined {
  const shared = (rect: Rect) => {
    const across = Math.min(rect.x + rect.cols, from.x + from.cols) - Math.max(rect.x, from.x);
    const down = Math.min(rect.y + rect.rows, from.y + from.rows) - Math.max(rect.y, from.y);
    return {
      left: rect.x + rect.cols === from.x ? down : 0,
      right: rect.x === from.x + from.cols ? down : 0,
      up: rect.y + rect.rows === from.y ? across : 0,
      down: rect.y === from.y + from.rows ? across : 0,
    }[side];
  };
  const lengths = rects.map(shared);
  const longest = Math.max(...lengths);
  return longest > 0 ? lengths.indexOf(longest) : undefined;
}
