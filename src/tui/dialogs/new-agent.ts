import { findSetup } from '../../client/worktree-setup';
import { formatAddress } from '../../protocol/address';
import type { Size } from '../../protocol/agent';
import { messageOf } from '../../protocol/errors';
import { SerialQueue } from '../../system/serial-queue';
import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { type Row, type Span, paragraph } from '../chrome/line';
import type { Needs } from '../context';
import { clamp } from '../layout/rect';
import { type Starter, TypedAhead, startAgent } from '../starting';
import { AgentForm, ROWS } from './agent-form';
import type { Dialog, DialogView } from './dialog';
import { EDITOR_KEY, editInEditor } from './editor';
import { ApproveSetup } from './small-dialogs';
import { fieldRows } from './text-field';

const LABEL_COLS = 10;
const MOST_OUTCOME_ROWS = 3;
const MOST_PROMPT_ROWS = 4;

const ADVICE: Partial<Record<AgentForm['row'], string>> = {
  Folder: 'Tab completes it.',
  Prompt: 'Optional. It is sent once the agent is ready.',
};

export class NewAgent implements Dialog {
  readonly cols = 72;
  private readonly form: AgentForm;
  private outcome?: Span;
  /** From Enter until the agent has its pane. */
  private typed?: TypedAhead;
  /** Some keys wait for a broker, and those after them wait their turn. */
  private readonly queue = new SerialQueue();

  constructor(private readonly ui: Starter & Needs<'tty'>) {
    this.form = new AgentForm(ui.live, ui.drafts, ui.board.focused);
    this.inTurn(() => this.form.findPrograms());
  }

  key(key: Key): void {
    if (this.typed) return this.typed.add(key);
    const { form, ui } = this;
    const name = keyName(key);
    this.outcome = undefined;
    if (name === 'Enter') return this.start(true);
    if (name !== EDITOR_KEY) return this.edit(() => form.key(key));
    this.edit(() => form.goTo('Prompt').then(() => editInEditor(ui, form.fields.Prompt)));
  }

  paste(text: string): void {
    if (this.typed) return this.typed.add(text);
    const { form } = this;
    this.inTurn(() => {
      if (form.row === 'Worktree' || text.trim().match(/[\r\n]/)) form.row = 'Prompt';
      form.fields[form.row].insert(text);
    });
  }

  closed(): void {
    // An agent that is slow to start goes on.
    if (this.typed) return;
    // Once now, for a session that is ending, and once after the keys that still wait their turn.
    this.form.keep();
    void this.queue.run(() => this.form.keep());
  }

  render(room: Size): DialogView {
    const { form } = this;
    const spare = room.rows - ROWS.length - 1;
    const promptRows = clamp(spare - MOST_OUTCOME_ROWS, 1, MOST_PROMPT_ROWS);
    const fields = ROWS.flatMap((row) =>
      fieldRows(form.fields[row], {
        width: room.cols,
        rows: row === 'Prompt' ? promptRows : 1,
        label: {
          text: row.padEnd(LABEL_COLS),
          bold: row === form.row,
          tone: row === form.row ? 'accent' : 'plain',
        },
        placeholder: form.fallback(row),
        active: row === form.row,
      }).map((line): Row => ({ ...line, click: () => this.edit(() => form.goTo(row)) })),
    );
    const footer = this.outcome
      ? paragraph(this.outcome, room.cols, clamp(spare, 0, MOST_OUTCOME_ROWS))
      : [{ left: this.suggestions }];
    const more: Record<string, string> =
      form.row === 'Prompt'
        ? { 'Alt+Enter': 'new line', 'Ctrl+g': 'editor' }
        : { Tab: 'next', 'Left Right': 'choose' };
    return {
      title: 'New agent',
      keys: { Enter: 'start', Esc: 'close', ...more },
      rows: [...fields, {}, ...footer],
    };
  }

  private get suggestions(): Span[] {
    const { form } = this;
    const { row, suggestions } = form;
    if (!suggestions.length) return [{ text: ADVICE[row] ?? '', tone: 'quiet' }];
    return suggestions.flatMap(({ label, value }): Span[] => [
      {
        text: label,
        tone: value === form.value(row) ? 'accent' : 'quiet',
        bold: value === form.value(row),
        click: () => {
          form.fields[row].value = value;
          this.edit(() => form.goTo(row));
        },
      },
      { text: '  ' },
    ]);
  }

  /** Nothing waits for the folders to suggest. */
  private edit(change: () => Promise<void>): void {
    this.inTurn(async () => {
      await change();
      if (this.form.row === 'Folder') this.ui.attempt(this.form.findFolders());
    });
  }

  private inTurn(work: () => void | Promise<void>): void {
    const failed = (error: unknown) => {
      this.typed = undefined;
      this.outcome = { text: messageOf(error), tone: 'bad' };
      if (this.ui.dialog === this) return;
      this.form.keep();
      this.ui.say(messageOf(error), 'bad');
    };
    this.ui.attempt(this.queue.run(work).catch(failed));
  }

  private start(askAboutSetup: boolean, first?: () => Promise<unknown>): void {
    const { ui, form } = this;
    const typed = (this.typed = new TypedAhead());
    // A broker gives up a worktree whose client has gone, and the prompt is sent from here.
    const told = ui.ifLeft(() => {
      form.keep();
      return `The agent ${form.value('Name')} may not have started. See "agents ls".`;
    });
    this.inTurn(async () => {
      try {
        await first?.();
        await form.findPrograms();
        if (askAboutSetup && (await this.asksAboutSetup(typed))) return;
        const { options } = form;
        const address = formatAddress({ name: form.value('Name'), host: form.value('Host') });
        const doing = options.worktree ? 'making a worktree for' : 'starting';
        this.outcome = { text: `${doing} ${address}`, tone: 'quiet' };
        ui.changed();
        await startAgent(ui, { address, options, asker: this, typed });
        form.rememberChoices();
        told();
      } finally {
        if (!ui.signal.aborted) told();
      }
    });
  }

  /** True if the worktree has a set-up that the person has to answer for first. */
  private async asksAboutSetup(typed: TypedAhead): Promise<boolean> {
    const { ui, form } = this;
    const { worktree, cwd } = form.options;
    const setup = worktree && (await findSetup(ui.live.fleet, form.value('Host'), cwd));
    if (!setup || setup.approved) return false;
    this.typed = undefined;
    if (typed.count) ui.say(`the set-up needs your answer; ${typed.loss}`, 'warning');
    const answer = (approved: boolean) => {
      ui.closeDialog();
      this.start(false, approved ? () => setup.approve() : undefined);
    };
    if (ui.dialog === this) ui.open(new ApproveSetup(setup, answer));
    else form.keep();
    return true;
  }
}
