import { Text } from 'ink';
import type { Size } from '../../protocol/agent';
import { printableLine } from '../../protocol/text';
import { type Key, textOf } from '../../terminal/input/events';
import type { Session } from '../session';
import { type Dialog, DialogBox } from './dialog';

/** Only `y` says yes: an Enter that was meant for the pane must not. */
export class Confirm implements Dialog {
  readonly cols = 56;

  constructor(
    private readonly session: Session,
    private readonly question: { title: string; text: string; yes: () => void },
  ) {}

  key(key: Key): void {
    this.session.closeDialog();
    if (textOf(key)?.toLowerCase() === 'y') this.question.yes();
  }

  render(room: Size) {
    return (
      <DialogBox room={room} title={this.question.title} keys={{ y: 'yes', n: 'no' }}>
        <Text>{printableLine(this.question.text)}</Text>
      </DialogBox>
    );
  }
}
