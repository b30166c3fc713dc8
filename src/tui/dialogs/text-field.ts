import { printable } from '../../protocol/text';
import { type Key, textOf } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { textWidth } from '../../terminal/widths';
import { type Row, type Span, widthOf } from '../chrome/line';

const LAST_CHARACTER = /\P{M}\p{M}*$/u;
const FIRST_CHARACTER = /^\P{M}\p{M}*/u;
const LAST_WORD = /[^\s/]*[\s/]*$/u;
/** Patterns that end in `$` look at no more than this, so a key is as quick after a long paste. */
const LOOK_BACK = 200;

const characters = (text: string) => text.match(/\P{M}\p{M}*/gu) ?? [];

/** Text being edited, with readline's keys. */
export class TextField {
  before = '';
  after = '';

  get value(): string {
    return this.before + this.after;
  }

  set value(text: string) {
    this.before = text;
    this.after = '';
  }

  insert(text: string): void {
    this.before += printable(text.replace(/\r\n?/g, '\n'));
  }

  /** Empties it, and gives what it held. */
  take(): string {
    const { value } = this;
    this.value = '';
    return value;
  }

  key(key: Key): void {
    const text = textOf(key);
    if (text) return this.insert(text);
    const name = keyName(key);
    if (name === 'BSpace' || name === 'C-h') this.cutBefore(LAST_CHARACTER);
    else if (name === 'C-w' || name === 'M-BSpace') this.cutBefore(LAST_WORD);
    else if (name === 'Delete' || name === 'C-d') this.cutAfter();
    else if (name === 'Left' || name === 'C-b')
      this.after = this.cutBefore(LAST_CHARACTER) + this.after;
    else if (name === 'Right' || name === 'C-f') this.before += this.cutAfter();
    else if (name === 'Home' || name === 'C-a') this.moveTo(this.line.start);
    else if (name === 'End' || name === 'C-e') this.moveTo(this.line.end);
    else if (name === 'C-u') this.before = '';
    else if (name === 'C-k') this.after = '';
  }

  /** The keys that only a text of several lines has. False for any other, and at its first or last line. */
  lineKey(key: Key): boolean {
    const name = keyName(key);
    const { start, end } = this.line;
    const up = name === 'Up' && start > 0;
    if ((key.name === 'Enter' && key.mods) || name === 'C-j') this.insert('\n');
    else if (up || (name === 'Down' && end < this.value.length)) {
      const column = characters(this.before.slice(start)).length;
      this.moveTo(up ? start - 1 : end + 1);
      const { line } = this;
      const passed = characters(this.value.slice(line.start, line.end)).slice(0, column);
      this.moveTo(line.start + passed.join('').length);
    } else return false;
    return true;
  }

  /** Where the caret's line is in `value`. */
  private get line(): { start: number; end: number } {
    const rest = `${this.after}\n`.indexOf('\n');
    return { start: this.before.lastIndexOf('\n') + 1, end: this.before.length + rest };
  }

  private moveTo(index: number): void {
    [this.before, this.after] = [this.value.slice(0, index), this.value.slice(index)];
  }

  private cutBefore(pattern: RegExp): string {
    const cut = pattern.exec(this.before.slice(-LOOK_BACK))?.[0] ?? '';
    this.before = this.before.slice(0, this.before.length - cut.length);
    return cut;
  }

  private cutAfter(): string {
    const cut = FIRST_CHARACTER.exec(this.after)?.[0] ?? '';
    this.after = this.after.slice(cut.length);
    return cut;
  }
}

interface FieldLook {
  width: number;
  rows?: number;
  label?: Span;
  placeholder?: string;
  active?: boolean;
}

/** The rows of a field that hold its caret. */
export function fieldRows(
  field: TextField,
  { width, rows = 1, label = { text: '' }, placeholder = '', active = true }: FieldLook,
): Row[] {
  const indent = widthOf([label]);
  const room = Math.max(2, width - indent);
  const before = characters(field.before.slice(-room * rows + 1));
  const rest = characters(field.value ? field.after.slice(0, room * rows) : placeholder);
  const tone = field.value ? 'plain' : 'quiet';

  const lines: Span[][] = [[]];
  let [used, caretRow] = [0, 0];
  [...before, ...rest, ' '].forEach((character, index) => {
    const text = /\s/.test(character) ? ' ' : character;
    if (used + textWidth(text) > room) used = newLine(lines);
    const caret = index === before.length;
    if (caret) caretRow = lines.length - 1;
    append(lines.at(-1) ?? [], caret && active ? { text, inverse: true } : { text, tone });
    used += textWidth(text);
    if (character === '\n' && rows > 1) used = newLine(lines);
  });

  const first = Math.max(0, caretRow - rows + 1);
  return Array.from({ length: rows }, (_, row) => ({
    left: [row ? { text: ' '.repeat(indent) } : label, ...(lines[first + row] ?? [])],
  }));
}

function newLine(lines: Span[][]): 0 {
  lines.push([]);
  return 0;
}

function append(line: Span[], span: Span): void {
  const last = line.at(-1);
  if (last && !last.inverse && !span.inverse) last.text += span.text;
  else line.push(span);
}
