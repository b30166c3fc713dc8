import type { Size } from '../../protocol/agent';
import type { Key } from '../../terminal/input/events';
import type { Row } from '../chrome/line';
import type { Ui } from '../context';
import type { Dialog, DialogView } from './dialog';
import { POINTER_COLS, Selection, listRows } from './list';
import { TextField, fieldRows } from './text-field';

export interface Choice {
  id: string;
  /** What the query is matched against. */
  text: string;
  row: (width: number) => Row;
  pick: () => void;
}

interface PickerOptions {
  title: string;
  cols: number;
  mostRows: number;
  /** Asked again for each key and frame, so the list is live. */
  choices: () => Choice[];
  wholeWords?: boolean;
}

/** Type to filter, Enter to pick. */
export class Picker implements Dialog {
  readonly cols: number;
  private readonly query = new TextField();
  private readonly selection = new Selection<Choice>();

  constructor(
    private readonly ui: Ui,
    private readonly options: PickerOptions,
  ) {
    this.cols = options.cols;
  }

  key(key: Key): void {
    if (this.selection.key(key, this.matches)) return;
    if (key.name !== 'Enter') {
      this.query.key(key);
      return this.selection.reset();
    }
    const choice = this.selection.in(this.matches);
    if (choice) this.pick(choice);
  }

  paste(text: string): void {
    this.query.insert(text);
    this.selection.reset();
  }

  render(room: Size): DialogView {
    const { title, mostRows, choices } = this.options;
    const [matches, all] = [this.matches, choices().length];
    const rows = Math.max(1, Math.min(all, mostRows, room.rows - 1));
    const query = fieldRows(this.query, {
      width: room.cols,
      label: { text: '> ', tone: 'accent' },
      placeholder: 'type to filter',
    });
    const list = listRows(
      {
        items: matches,
        selection: this.selection,
        rows,
        row: (choice) => choice.row(room.cols - POINTER_COLS),
        clicked: (choice) => this.pick(choice),
        empty: 'nothing matches',
      },
      this.ui.settings.theme,
    );
    return {
      title,
      aside: `${matches.length}/${all}`,
      keys: { Enter: 'choose', Esc: 'close' },
      rows: [...query, ...list],
    };
  }

  private pick(choice: Choice): void {
    this.ui.closeDialog();
    choice.pick();
  }

  private get matches(): Choice[] {
    const { choices, wholeWords } = this.options;
    return search(this.query.value, choices(), ({ text }) => text, wholeWords);
  }
}

/** Letters that are apart rank below any word found whole. */
const SCATTERED = 10;

/** Lower is better. Undefined unless the text holds the word's letters in order. */
function cost(word: string, text: string): number | undefined {
  const whole = text.indexOf(word);
  if (whole >= 0) return whole === 0 ? 0 : /[\p{L}\p{N}]/u.test(text.charAt(whole - 1)) ? 2 : 1;
  let at = -1;
  let skipped = 0;
  for (const letter of word) {
    const next = text.indexOf(letter, at + 1);
    if (next < 0) return undefined;
    if (at >= 0) skipped += next - at - 1;
    at = next;
  }
  return SCATTERED + skipped;
}

/** The items that match every word of the query, best first. `whole` leaves out scattered letters. */
function search<T>(query: string, items: T[], textOf: (item: T) => string, whole = false): T[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return items
    .flatMap((item) => {
      const costs = words.map((word) => cost(word, textOf(item).toLowerCase()) ?? Infinity);
      if (costs.some((one) => one >= (whole ? SCATTERED : Infinity))) return [];
      return [{ item, total: costs.reduce((a, b) => a + b, 0) }];
    })
    .sort((a, b) => a.total - b.total)
    .map(({ item }) => item);
}
