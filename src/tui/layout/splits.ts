// A shell beside an agent has no place of its own in the layout. It takes a part of the agent's.
import * as z from 'zod';
import type { Size } from '../../protocol/agent';
import { type Direction, type Rect, clamp } from './rect';
import { SMALLEST } from './tiling';

/** The agent `id` is to the right of, or below, the agent `of`, which keeps `share` of the room. */
export const Split = z.object({
  id: z.string(),
  of: z.string(),
  side: z.enum(['right', 'down']),
  share: z.number().min(0).max(1),
});
export type Split = z.infer<typeof Split>;

/** The splits between agents that are here, oldest first. One whose parent has left moves up to the next. */
export function splitsAmong(splits: Split[], isHere: (id: string) => boolean) {
  const standIns = new Map<string, string | undefined>();
  /** The agent itself, or else the nearest that it was split from. */
  const standIn = (id: string) => (isHere(id) ? id : standIns.get(id));
  const roots = new Map<string, string>();
  const rootOf = (id: string) => roots.get(id) ?? id;
  const present = splits.flatMap((split) => {
    const parent = standIn(split.of);
    standIns.set(split.id, parent);
    if (!parent || !isHere(split.id)) return [];
    roots.set(split.id, rootOf(parent));
    return [{ split, parent }];
  });
  return { present, standIn, rootOf };
}
type Splits = ReturnType<typeof splitsAmong>;

/** Where a split has cut a rectangle. */
export interface Cut {
  split: Split;
  axis: keyof Size;
  start: number;
  at: number;
  length: number;
}

/** Shares a rectangle among an agent and all that were split from it. Where two cannot fit, the focus decides. */
export function divide(root: string, whole: Rect, { present }: Splits, focus: string | null) {
  const towardFocus = new Set([focus]);
  for (const { split, parent } of present.toReversed())
    if (towardFocus.has(split.id)) towardFocus.add(parent);
  const rects = new Map([[root, whole]]);
  const cuts: Cut[] = [];
  for (const { split, parent } of present) {
    const rect = rects.get(parent);
    if (!rect) continue;
    const [axis, origin] =
      split.side === 'right' ? (['cols', 'x'] as const) : (['rows', 'y'] as const);
    const [start, length, least] = [rect[origin], rect[axis], SMALLEST[axis]];
    if (length >= 2 * least) {
      const kept = clamp(Math.round(length * split.share), least, length - least);
      rects.set(parent, { ...rect, [axis]: kept });
      rects.set(split.id, { ...rect, [origin]: start + kept, [axis]: length - kept });
      cuts.push({ split, axis, start, at: start + kept, length });
    } else if (towardFocus.has(split.id)) {
      rects.delete(parent);
      rects.set(split.id, rect);
    }
  }
  return { rects, cuts };
}

/** Moves a side of `rect` right or down. False if no split made that side. */
export function moveCut(cuts: Cut[], rect: Rect, side: Direction, cells: number): boolean {
  const axis = side === 'left' || side === 'right' ? 'cols' : 'rows';
  const at = { left: rect.x, right: rect.x + rect.cols, up: rect.y, down: rect.y + rect.rows }[
    side
  ];
  const cut = cuts.findLast((each) => each.axis === axis && each.at === at);
  if (cut) cut.split.share = clamp((at + cells - cut.start) / cut.length, 0, 1);
  return cut !== undefined;
}
