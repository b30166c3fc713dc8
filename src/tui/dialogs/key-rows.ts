import { ACTIONS, type Action } from '../actions';
import { type Span, column } from '../chrome/line';
import type { Keymap } from '../input/keymap';

const KEYS_COLS = 12;
export const KEY_COLUMN_COLS = 38;

/** One key for each action of a family, shortened where they form a run. */
function familyKeys(family: Action[], keymap: Keymap): string {
  const keys = family.flatMap(({ name }) => keymap.keysOf(name).slice(0, 1)).join(' ');
  return keys
    .replace('1 2 3 4 5 6 7 8 9', '1..9')
    .replace(/^(\S*)Left \1Down \1Up \1Right$/, '$1arrows');
}

/** For each group of the table its heading, then a row for each bound action or family. */
export function keyGroups(keymap: Keymap): Span[][][] {
  return Object.entries<Action[]>(ACTIONS).flatMap(([heading, all]) => {
    const bound = all.filter(({ name }) => keymap.keysOf(name).length);
    const titles = new Set(bound.map(({ family, title }) => family ?? title));
    const rows = [...titles].map((text): Span[] => {
      const family = bound.filter((action) => (action.family ?? action.title) === text);
      return [
        { text: column(familyKeys(family, keymap), KEYS_COLS, '~'), tone: 'accent' },
        { text: column(text, KEY_COLUMN_COLS - KEYS_COLS, '~') },
      ];
    });
    return rows.length
      ? [[[{ text: column(heading, KEY_COLUMN_COLS, '~'), bold: true }], ...rows]]
      : [];
  });
}

/** Lays the groups out in as many columns as fit, each going to the shortest so far. */
export function inColumns(groups: Span[][][], width: number): Span[][] {
  const blank = [{ text: ' '.repeat(KEY_COLUMN_COLS) }];
  const columns = Array.from(
    { length: Math.max(1, Math.floor(width / KEY_COLUMN_COLS)) },
    (): Span[][] => [],
  );
  for (const group of groups) {
    const shortest = columns.reduce((a, b) => (b.length < a.length ? b : a));
    shortest.push(...(shortest.length ? [blank] : []), ...group);
  }
  const length = Math.max(...columns.map((rows) => rows.length));
  return Array.from({ length }, (_, row) =>
    columns
      .flatMap((rows) => rows[row] ?? blank)
      .map((span, index, all) =>
        index === all.length - 1 ? { ...span, text: span.text.trimEnd() } : span,
      ),
  );
}
