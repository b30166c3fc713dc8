import type { Setup } from '../../client/worktree-setup';
import { checkName, formatAddress } from '../../protocol/address';
import type { AgentInfo, Size } from '../../protocol/agent';
import { revealed } from '../../protocol/text';
import { type Key, textOf } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { Line, Paragraph, wrapped } from '../chrome/line';
import type { Needs, Ui } from '../context';
import { type Dialog, DialogBox } from './dialog';
import { Scroll } from './list';
import { Field, TextField } from './text-field';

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

  render(room: Size) {
    return (
      <DialogBox room={room} title={this.question.title} keys={{ y: 'yes', n: 'no' }}>
        <Paragraph span={{ text: this.question.text }} width={room.cols} rows={room.rows} />
      </DialogBox>
    );
  }
}

export class Rename implements Dialog {
  readonly cols = 48;
  private readonly name = new TextField();

  constructor(
    private readonly ui: Needs<'live'>,
    private readonly agent: AgentInfo,
  ) {}

  key(key: Key): void {
    if (key.name !== 'Enter') return this.name.key(key);
    this.ui.closeDialog();
    if (this.name.value) this.ui.attempt(this.rename());
  }

  paste(text: string): void {
    this.name.insert(text);
  }

  render(room: Size) {
    return (
      <DialogBox
        room={room}
        title={`Rename ${formatAddress(this.agent)}`}
        keys={{ Enter: 'rename', Esc: 'cancel' }}
      >
        <Field field={this.name} width={room.cols} placeholder={this.agent.name} />
      </DialogBox>
    );
  }

  private async rename(): Promise<void> {
    const { live, signal } = this.ui;
    const request = { agent: { id: this.agent.id }, name: checkName(this.name.value) };
    await live.brokerOf(this.agent).call('rename', request, { signal });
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

  render(room: Size) {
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
      Esc: 'cancel',
    };
    return (
      <DialogBox room={room} title="Run the set-up?" aside={this.scroll.position} keys={keys}>
        {shown.map((text, index) => (
          <Line key={index} width={room.cols} left={[{ text }]} />
        ))}
      </DialogBox>
    );
  }
}
