import type { Size } from '../../protocol/agent';
import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import type { Caption } from '../chrome/frame';
import { Line } from '../chrome/line';
import { useTheme } from '../chrome/theme';
import { clamp } from '../layout/rect';

const PAGE = 10;
const STEPS: Record<string, number> = {
  ...{ Up: -1, 'C-p': -1, PageUp: -PAGE },
  ...{ Down: 1, 'C-n': 1, PageDown: PAGE },
};

/** The chosen row of a live list. It follows its item, so a row that moves is not picked blind. */
export class Selection<T extends { id: string }> {
  private id?: string;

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

interface ListProps<T extends { id: string }> {
  items: T[];
  /** Without one, no row is marked. */
  selection: Selection<T> | undefined;
  room: Size;
  row: (item: T) => Caption;
  empty: string;
}

/** The width of the pointer before each row. */
export const POINTER_COLS = 2;

/** Exactly `room.rows` rows, so that a dialog keeps its place while its list is filtered. */
export function List<T extends { id: string }>({
  items,
  selection,
  room,
  row,
  empty,
}: ListProps<T>) {
  const { glyphs } = useTheme();
  const chosen = selection?.in(items);
  const index = selection?.indexIn(items) ?? 0;
  const first = clamp(index - Math.floor(room.rows / 2), 0, items.length - room.rows);
  return Array.from({ length: room.rows }, (_, offset) => {
    const item = items[first + offset];
    const blank = [{ text: offset ? '' : `  ${empty}`, tone: 'quiet' as const }];
    if (!item) return <Line key={offset} width={room.cols} left={blank} />;
    const { left = [], right } = row(item);
    const pointer = { text: item === chosen ? `${glyphs.pointer} ` : '  ' };
    return (
      <Line
        key={offset}
        width={room.cols}
        left={[pointer, ...left]}
        right={right}
        inverse={item === chosen}
      />
    );
  });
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
