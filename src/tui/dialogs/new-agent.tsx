import { LOCAL_HOST, formatAddress } from '../../protocol/address';
import type { Size } from '../../protocol/agent';
import { messageOf } from '../../protocol/errors';
import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { startAgent } from '../agent-actions';
import { Line, type Span } from '../chrome/line';
import {
  expandHome,
  foldersStarting,
  freeName,
  programsOnPath,
  shortenHome,
  splitCommand,
} from '../programs';
import type { Session } from '../session';
import { type Dialog, DialogBox } from './dialog';
import { Field, TextField } from './text-field';

const ROWS = ['Program', 'Name', 'Folder', 'Host', 'Worktree', 'Prompt'] as const;
type Row = (typeof ROWS)[number];
const LABEL_COLS = 10;

function sharedStart([first = '', ...rest]: string[]): string {
  let length = 0;
  while (length < first.length && rest.every((other) => other[length] === first[length])) length++;
  return first.slice(0, length);
}

/** A form in which every row has a default, shown faintly, so that Enter alone starts an agent. */
export class NewAgent implements Dialog {
  readonly cols = 68;
  private row: Row = 'Program';
  private readonly fields = Object.fromEntries(ROWS.map((row) => [row, new TextField()])) as Record<
    Row,
    TextField
  >;
  private readonly programs: string[];
  private outcome?: Span;
  private starting = false;

  constructor(private readonly session: Session) {
    this.programs = programsOnPath(session.settings.config);
  }

  key(key: Key): void {
    if (this.starting) return;
    this.outcome = undefined;
    const name = keyName(key);
    const field = this.fields[this.row];
    const choices = this.choices(this.row);
    const choosing = !field.value || choices.includes(field.value);
    if (name === 'Enter') void this.start();
    else if (name === 'Up' || name === 'S-Tab') this.step(-1);
    else if (name === 'Down' || (name === 'Tab' && !this.complete())) this.step(1);
    else if (this.row === 'Worktree')
      field.value = name === 'y' || (name !== 'n' && field.value !== 'yes') ? 'yes' : 'no';
    else if (choices.length && choosing && (name === 'Left' || name === 'Right')) {
      const next = choices.indexOf(this.value(this.row)) + (name === 'Left' ? -1 : 1);
      field.value = choices.at(next % choices.length) ?? '';
    } else field.key(key);
  }

  paste(text: string): void {
    if (this.row !== 'Worktree') this.fields[this.row].insert(text);
  }

  render(room: Size) {
    const options =
      this.row === 'Folder'
        ? this.completions().map((path) => path.split('/').at(-2))
        : this.choices(this.row);
    const keys = { Enter: 'start', Tab: 'next', 'Left Right': 'choose', Esc: 'cancel' };
    return (
      <DialogBox room={room} title="New agent" keys={keys}>
        {ROWS.map((row) => (
          <Field
            key={row}
            field={this.fields[row]}
            width={room.cols}
            label={{
              text: row.padEnd(LABEL_COLS),
              bold: row === this.row,
              tone: row === this.row ? 'accent' : 'plain',
            }}
            placeholder={this.fallback(row)}
            active={row === this.row}
          />
        ))}
        <Line width={room.cols} left={[]} />
        <Line
          width={room.cols}
          left={[this.outcome ?? { text: options.join('  '), tone: 'quiet' }]}
        />
      </DialogBox>
    );
  }

  private step(by: number): void {
    this.row = ROWS.at((ROWS.indexOf(this.row) + by) % ROWS.length) ?? 'Program';
  }

  private choices(row: Row): string[] {
    if (row === 'Host')
      return [...new Set([LOCAL_HOST, ...this.session.live.agents.map(({ host }) => host)])];
    return { Program: this.programs, Worktree: ['no', 'yes'] }[row as string] ?? [];
  }

  private value(row: Row): string {
    return this.fields[row].value.trim() || this.fallback(row);
  }

  private fallback(row: Row): string {
    if (row === 'Name')
      return freeName(splitCommand(this.value('Program'))[0] ?? '', this.session.live.agents);
    if (row === 'Folder')
      return this.value('Host') === LOCAL_HOST ? shortenHome(process.cwd()) : '~';
    return this.choices(row)[0] ?? '';
  }

  private completions(): string[] {
    const typed = this.fields[this.row].value;
    if (this.row !== 'Folder')
      return this.choices(this.row).filter((choice) => choice.startsWith(typed));
    return this.value('Host') === LOCAL_HOST ? foldersStarting(typed) : [];
  }

  /** False if there was nothing to add. */
  private complete(): boolean {
    const field = this.fields[this.row];
    const longer = sharedStart(this.completions());
    if (!field.value || field.value.endsWith('/') || longer.length <= field.value.length)
      return false;
    field.value = longer;
    return true;
  }

  private async start(): Promise<void> {
    const { session } = this;
    const host = this.value('Host');
    const folder = this.value('Folder');
    this.starting = true;
    this.outcome = { text: `starting ${this.value('Name')}`, tone: 'quiet' };
    try {
      await startAgent(session, formatAddress({ name: this.value('Name'), host }), {
        command: splitCommand(this.value('Program')),
        // A host takes a relative folder from its own home.
        cwd: host === LOCAL_HOST ? expandHome(folder) : folder.replace(/^~(?=\/|$)/, '.'),
        worktree: this.value('Worktree') === 'yes',
      });
      if (session.dialog === this) session.closeDialog();
    } catch (error) {
      this.outcome = { text: messageOf(error), tone: 'bad' };
      if (session.dialog !== this) session.say(messageOf(error), 'bad');
    }
    this.starting = false;
    session.changed();
  }
}
