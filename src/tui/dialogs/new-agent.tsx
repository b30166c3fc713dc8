import { findSetup } from '../../client/worktree-setup';
import { formatAddress } from '../../protocol/address';
import type { Size } from '../../protocol/agent';
import { messageOf } from '../../protocol/errors';
import type { Key } from '../../terminal/input/events';
import { startAgent } from '../agent-actions';
import { Line, Paragraph, type Span } from '../chrome/line';
import type { Needs } from '../context';
import { AgentForm, ROWS } from './agent-form';
import { type Dialog, DialogBox } from './dialog';
import { ApproveSetup } from './small-dialogs';
import { Field } from './text-field';

const LABEL_COLS = 10;
const MOST_OUTCOME_ROWS = 3;

const ADVICE: Partial<Record<AgentForm['row'], string>> = {
  Folder: 'Tab completes it.',
  Prompt: 'Optional. It is sent once the agent is ready.',
};

export class NewAgent implements Dialog {
  readonly cols = 68;
  private readonly form: AgentForm;
  private outcome?: Span;
  private starting = false;
  /** Some keys wait for a broker, and those after them wait their turn. */
  private queue = Promise.resolve();

  constructor(private readonly ui: Needs<'live' | 'board' | 'panes' | 'scope' | 'welcome'>) {
    this.form = new AgentForm(ui.live);
    this.inTurn(() => this.form.findPrograms());
  }

  key(key: Key): void {
    if (this.starting) return;
    this.starting = key.name === 'Enter';
    this.outcome = undefined;
    this.inTurn(async () => {
      if (key.name === 'Enter') return this.start(true);
      await this.form.key(key);
      if (this.form.row === 'Folder') this.ui.attempt(this.form.findFolders());
    });
  }

  paste(text: string): void {
    const { form } = this;
    this.inTurn(() => (form.row === 'Worktree' ? undefined : form.fields[form.row].insert(text)));
  }

  render(room: Size) {
    const { form } = this;
    const choices = form.suggestions.flatMap((text): Span[] => [
      {
        text,
        tone: text === form.value(form.row) ? 'accent' : 'quiet',
        bold: text === form.value(form.row),
      },
      { text: '  ' },
    ]);
    const spare = Math.max(0, Math.min(MOST_OUTCOME_ROWS, room.rows - ROWS.length - 1));
    return (
      <DialogBox
        room={room}
        title="New agent"
        keys={{ Enter: 'start', Tab: 'next', Esc: 'cancel', 'Left Right': 'choose' }}
      >
        {ROWS.map((row) => (
          <Field
            key={row}
            field={form.fields[row]}
            width={room.cols}
            label={{
              text: row.padEnd(LABEL_COLS),
              bold: row === form.row,
              tone: row === form.row ? 'accent' : 'plain',
            }}
            placeholder={form.fallback(row)}
            active={row === form.row}
          />
        ))}
        <Line width={room.cols} left={[]} />
        {this.outcome ? (
          <Paragraph span={this.outcome} width={room.cols} rows={spare} />
        ) : (
          <Line
            width={room.cols}
            left={choices.length ? choices : [{ text: ADVICE[form.row] ?? '', tone: 'quiet' }]}
          />
        )}
      </DialogBox>
    );
  }

  private inTurn(work: () => void | Promise<void>): void {
    this.queue = this.queue.then(work).catch((error: unknown) => {
      this.starting = false;
      this.outcome = { text: messageOf(error), tone: 'bad' };
      if (this.ui.dialog !== this) this.ui.say(messageOf(error), 'bad');
    });
    this.ui.attempt(this.queue);
  }

  private async start(askAboutSetup: boolean): Promise<void> {
    const { ui, form } = this;
    await form.findPrograms();
    const { options } = form;
    const host = form.value('Host');

    const setup =
      options.worktree && askAboutSetup && (await findSetup(ui.live.fleet, host, options.cwd));
    if (setup && !setup.approved) {
      const answer = (approved: boolean) => {
        ui.open(this);
        this.inTurn(async () => {
          if (approved) await setup.approve();
          await this.start(false);
        });
      };
      if (ui.dialog === this) ui.open(new ApproveSetup(setup, answer));
      return;
    }

    const address = formatAddress({ name: form.value('Name'), host });
    this.outcome = {
      text: `${options.worktree ? 'making a worktree for' : 'starting'} ${address}`,
      tone: 'quiet',
    };
    ui.changed();
    await startAgent(ui, address, { ...options, prompt: form.value('Prompt') || undefined }, this);
  }
}
