import { checkName, formatAddress } from '../../protocol/address';
import type { AgentInfo, Size } from '../../protocol/agent';
import type { Key } from '../../terminal/input/events';
import type { Session } from '../session';
import { type Dialog, DialogBox } from './dialog';
import { Field, TextField } from './text-field';

export class Rename implements Dialog {
  readonly cols = 48;
  private readonly name = new TextField();

  constructor(
    private readonly session: Session,
    private readonly agent: AgentInfo,
  ) {}

  key(key: Key): void {
    if (key.name !== 'Enter') return this.name.key(key);
    this.session.closeDialog();
    if (this.name.value) this.session.attempt(this.rename());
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
    const { live, signal } = this.session;
    const request = { agent: { id: this.agent.id }, name: checkName(this.name.value) };
    await live.brokerOf(this.agent).call('rename', request, { signal });
  }
}
