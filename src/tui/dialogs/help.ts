import type { Size } from '../../protocol/agent';
import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { type Span, column } from '../chrome/line';
import type { Ui } from '../context';
import { type Binding, type Keymap, spell } from '../input/keymap';
import { DIALOG_EDGES, type Dialog, type DialogView } from './dialog';
import { Scroll } from './list';

const KEYS_COLS = 12;
const KEY_COLUMN_COLS = 38;

/** One key for each action of a family, shortened where they form a run. */
function familyKeys(family: Binding[], keymap: Keymap): string {
  const keys = family.flatMap(({ name }) => keymap.keysOf(name).slice(0, 1)).join(' ');
  return keys
    .replace('1 2 3 4 5 6 7 8 9', '1..9')
    .replace(/^(\S*)Left \1Down \1Up \1Right$/, '$1arrows');
}

/** For each group of the table its heading, then a row for each bound action or family. */
function keyGroups(keymap: Keymap): Span[][][] {
  return [...new Set(keymap.actions.map(({ group }) => group))].flatMap((heading) => {
    const bound = keymap.actions.filter(
      ({ name, group }) => group === heading && keymap.keysOf(name).length,
    );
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

/** Fills one column after another, none taller than `height` unless a single group is. */
function fill(groups: Span[][][], height: number, gap: Span[][]): Span[][][] {
  const columns: Span[][][] = [];
  for (const group of groups) {
    const last = columns.at(-1);
    if (last && last.length + gap.length + group.length <= height) last.push(...gap, ...group);
    else columns.push([...group]);
  }
  return columns;
}

/** Lays the groups out in as many columns as fit, with a row between them if that hides no key. */
function inColumns(groups: Span[][][], room: Size): Span[][] {
  const blank = [{ text: ' '.repeat(KEY_COLUMN_COLS) }];
  const most = Math.max(1, Math.floor(room.cols / KEY_COLUMN_COLS));
  const rowsWith = (gap: Span[][]) => {
    let height = Math.max(0, ...groups.map((group) => group.length));
    while (fill(groups, height, gap).length > most) height++;
    const columns = fill(groups, height, gap);
    return Array.from({ length: height }, (_, row) =>
      columns.flatMap((rows) => rows[row] ?? blank),
    );
  };
  const airy = rowsWith([blank]);
  return (airy.length <= room.rows ? airy : rowsWith([])).map((spans) =>
    spans.map((span, index) =>
      index === spans.length - 1 ? { ...span, text: span.text.trimEnd() } : span,
    ),
  );
}

export class Help implements Dialog {
  readonly cols = 3 * KEY_COLUMN_COLS + DIALOG_EDGES.cols;
  private readonly scroll = new Scroll();

  constructor(
    private readonly ui: Ui,
    /** After the prefix the next key runs its action, so none can scroll. */
    private readonly afterPrefix = false,
  ) {}

  key(key: Key): void {
    if (['q', '?', 'Enter'].includes(keyName(key))) this.ui.closeDialog();
    else this.scroll.key(keyName(key));
  }

  render(room: Size): DialogView {
    const { keymap } = this.ui.settings;
    const rows = this.scroll.window(inColumns(keyGroups(keymap), room), room.rows);
    const title = `Keys after ${keymap.prefixes.map(spell).join(' or ')}`;
    const { position } = this.scroll;
    const [help] = keymap.keysOf('help');
    const more: Record<string, string> = this.afterPrefix
      ? help
        ? { [help]: 'more' }
        : {}
      : { 'j k': 'scroll' };
    return {
      title,
      aside: position,
      keys: { Esc: 'close', ...(position && more), [`${keymap.prefixLabel} twice`]: 'types it' },
      rows: rows.map((left) => ({ left })),
    };
  }
}
