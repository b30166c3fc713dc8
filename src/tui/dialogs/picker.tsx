import type { Size } from '../../protocol/agent';
import type { Key } from '../../terminal/input/events';
import type { Caption } from '../chrome/frame';
import type { Session } from '../session';
import { type Dialog, DialogBox } from './dialog';
import { search } from './fuzzy';
import { List, POINTER_COLS, Selection } from './list';
import { Field, TextField } from './text-field';

export interface Choice {
  id: string;
  /** What the query is matched against. */
  text: string;
  row: (width: number) => Caption;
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
    private readonly session: Session,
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
    if (!choice) return;
    this.session.closeDialog();
    choice.pick();
  }

  paste(text: string): void {
    this.query.insert(text);
    this.selection.reset();
  }

  render(room: Size) {
    const { title, mostRows, choices } = this.options;
    const [matches, all] = [this.matches, choices().length];
    const rows = Math.max(1, Math.min(all, mostRows, room.rows - 1));
    return (
      <DialogBox
        room={room}
        title={title}
        aside={`${matches.length}/${all}`}
        keys={{ Enter: 'choose', Esc: 'close' }}
      >
        <Field
          field={this.query}
          width={room.cols}
          label={{ text: '> ', tone: 'accent' }}
          placeholder="type to filter"
        />
        <List
          items={matches}
          selection={this.selection}
          room={{ cols: room.cols, rows }}
          row={(choice) => choice.row(room.cols - POINTER_COLS)}
          empty="nothing matches"
        />
      </DialogBox>
    );
  }

  private get matches(): Choice[] {
    const { choices, wholeWords } = this.options;
    return search(this.query.value, choices(), ({ text }) => text, wholeWords);
  }
}
