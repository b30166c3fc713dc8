import type { Setup } from '../../client/worktree-setup';
import type { Size } from '../../protocol/agent';
import { revealed } from '../../protocol/text';
import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { Line, wrapped } from '../chrome/line';
import { type Dialog, DialogBox } from './dialog';
import { Scroll } from './scroll';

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
