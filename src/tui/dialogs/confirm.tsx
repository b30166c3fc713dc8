import type { Size } from '../../protocol/agent';
import { type Key, textOf } from '../../terminal/input/events';
import { Paragraph } from '../chrome/paragraph';
import type { Session } from '../session';
import { type Dialog, DialogBox } from './dialog';

/** Only `y` says yes: an Enter that was meant for the pane must not. */
export class Confirm implements Dialog {
  readonly cols = 62;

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
        <Paragraph span={{ text: this.question.text }} width={room.cols} rows={room.rows} />
      </DialogBox>
    );
  }
}
