import type { Setup } from '../../client/worktree-setup';
import { checkName, formatAddress } from '../../protocol/address';
import type { AgentInfo, Size } from '../../protocol/agent';
import { revealed } from '../../protocol/text';
import { type Key, textOf } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { paragraph, wrapped } from '../chrome/line';
import type { Needs, Ui } from '../context';
import type { Dialog, DialogView } from './dialog';
import { Scroll } from './list';
import { TextField, fieldRows } from './text-field';

/** Only `y` says yes: an Enter that was meant for the pane must not. */
export class Confirm implements Dialog {
  readonly cols = 62;

  constructor(
    private readonly ui: Ui,
    private readonly question: { title: string; text: string; yes: () => void },
  ) {}

  key(key: Key): void {
    this.ui.closeDialog();
    if (textOf(key)?.toLowerCase() === 'y') this.question.yes();
  }

  render(room: Size): DialogView {
    const { title, text } = this.question;
    return { title, keys: { y: 'yes', n: 'no' }, rows: paragraph({ text }, room.cols, room.rows) };
  }
}

export class Rename implements Dialog {
  readonly cols = 48;
  private readonly name: TextField;

  constructor(
    private readonly ui: Needs<'live'>,
    private readonly agent: AgentInfo,
  ) {
    this.name = ui.drafts.field(`name ${agent.id}`);
  }

  key(key: Key): void {
    if (key.name !== 'Enter') return this.name.key(key);
    this.ui.closeDialog();
    if (this.name.value) this.ui.attempt(this.rename());
  }

  paste(text: string): void {
    this.name.insert(text);
  }

  render(room: Size): DialogView {
    return {
      title: `Rename ${formatAddress(this.agent)}`,
      keys: { Enter: 'rename', Esc: 'close' },
      rows: fieldRows(this.name, { width: room.cols, placeholder: this.agent.name }),
    };
  }

  /** A name that is refused stays in the field, to be mended. */
  private async rename(): Promise<void> {
    const { live } = this.ui;
    const name = this.name.take();
    try {
      const request = { agent: { id: this.agent.id }, name: checkName(name) };
      await live.brokerOf(this.agent).call('rename', request);
    } catch (error) {
      this.name.value ||= name;
      throw error;
    }
  }
}

/** Asks about a project's set-up command. It cannot be approved before all of it was shown. */
export class ApproveSetup implements Dialog {
  readonly cols = 76;
  private readonly scroll = new Scroll();
  private read = false;

  constructor(
    private readonly setup: Setup,
    private readonly answer: (approved: boolean) => void,
  ) {}

  key(key: Key): void {
    const name = keyName(key);
    if (name === 'n' || (name === 'y' && this.read)) this.answer(name === 'y');
    else this.scroll.key(name);
  }

  render(room: Size): DialogView {
    const { file, command } = this.setup;
    const lines = wrapped(
      `${revealed(file)} prepares each worktree with:\n\n${revealed(command)}`,
      room.cols,
    );
    const shown = this.scroll.window(lines, room.rows);
    this.read ||= this.scroll.top + shown.length === lines.length;
    const keys = {
      ...(this.read ? { y: 'run it from now on' } : { j: 'read on' }),
      n: 'skip it',
      Esc: 'back',
    };
    const rows = shown.map((text) => ({ left: [{ text }] }));
    return { title: 'Run the set-up?', aside: this.scroll.position, keys, rows };
  }
}
