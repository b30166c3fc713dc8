import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { type Row, type Span, padded } from '../chrome/line';
import type { Theme } from '../chrome/theme';
import { clamp } from '../layout/rect';

const PAGE = 10;
const STEPS: Record<string, number> = {
  ...{ Up: -1, 'C-p': -1, PageUp: -PAGE },
  ...{ Down: 1, 'C-n': 1, PageDown: PAGE },
};

/** The chosen row of a live list. It follows its item, so a row that moves is not picked blind. */
export class Selection<T extends { id: string }> {
  private id?: string;
  /** The first row that shows. */
  top = 0;

  indexIn(items: T[]): number {
    return Math.max(
      0,
      items.findIndex((item) => item.id === this.id),
    );
  }

  in(items: T[]): T | undefined {
    const item = items[this.indexIn(items)];
    this.id = item?.id;
    return item;
  }

  choose({ id }: T): void {
    this.id = id;
  }

  reset(): void {
    this.id = undefined;
  }

  /** False if the key is not one that moves. */
  key(key: Key, items: T[]): boolean {
    const step = STEPS[keyName(key)];
    if (step) this.id = items[clamp(this.indexIn(items) + step, 0, items.length - 1)]?.id;
    return step !== undefined;
  }
}

interface List<T extends { id: string }> {
  items: T[];
  selection: Selection<T>;
  /** Whether the chosen row is marked. */
  active?: boolean;
  rows: number;
  row: (item: T) => Row;
  /** Follows a click, which has chosen the item. */
  clicked?: (item: T) => void;
  empty: string;
}

/** The width of the pointer before each row. */
export const POINTER_COLS = 2;

export function pointerSpan(chosen: boolean, { glyphs }: Theme): Span {
  return { text: chosen ? `${glyphs.pointer} ` : '  ', tone: 'accent', bold: true };
}

/** Exactly `rows` rows, so that a dialog keeps its place while its list is filtered. */
export function listRows<T extends { id: string }>(list: List<T>, theme: Theme): Row[] {
  const { items, selection, active = true, rows, row, clicked, empty } = list;
  if (!items.length) return padded([{ left: [{ text: `  ${empty}`, tone: 'quiet' }] }], rows);
  const current = selection.in(items);
  const index = selection.indexIn(items);
  // It scrolls no more than it must, so that a row stays under the mouse that chose it.
  selection.top = clamp(clamp(selection.top, index - rows + 1, index), 0, items.length - rows);
  const shown = items.slice(selection.top, selection.top + rows).map((item): Row => {
    const { left = [], right } = row(item);
    const chosen = active && item === current;
    const click = () => {
      selection.choose(item);
      clicked?.(item);
    };
    return { left: [pointerSpan(chosen, theme), ...left], right, chosen, click };
  });
  return padded(shown, rows);
}

/** The place in a text that is longer than its window, moved with the keys of `less`. */
export class Scroll {
  top = 0;
  private rows = 1;
  private length = 0;

  /** The lines that a window of this height shows. The line `reach` can always come to its top. */
  window<T>(lines: T[], rows: number, reach = 0): T[] {
    [this.rows, this.length] = [rows, Math.max(lines.length, reach + rows)];
    this.top = clamp(this.top, 0, this.length - rows);
    return lines.slice(this.top, this.top + rows);
  }

  /** Such as `1-20 of 85`, or nothing if all of it shows. */
  get position(): string | undefined {
    const { top, rows, length } = this;
    return length > rows ? `${top + 1}-${top + rows} of ${length}` : undefined;
  }

  key(name: string): void {
    const { rows, length } = this;
    const half = Math.ceil(rows / 2);
    const steps: Record<string, number> = {
      ...{ Up: -1, k: -1, 'C-u': -half, PageUp: -rows, b: -rows, Home: -length, g: -length },
      ...{ Down: 1, j: 1, 'C-d': half, PageDown: rows, Space: rows, End: length, G: length },
    };
    this.top = clamp(this.top + (steps[name] ?? 0), 0, length - rows);
  }
}
