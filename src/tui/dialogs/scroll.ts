import { clamp } from '../layout/rect';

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
