import type { Size } from '../../protocol/agent';
import type { Key } from '../../terminal/input/events';
import { keyName } from '../../terminal/input/key-names';
import { Line } from '../chrome/line';
import { spell } from '../input/keymap';
import type { Session } from '../session';
import { DIALOG_EDGES, type Dialog, DialogBox } from './dialog';
import { KEY_COLUMN_COLS, inColumns, keyGroups } from './key-rows';
import { Scroll } from './scroll';

export class Help implements Dialog {
  readonly cols = 3 * KEY_COLUMN_COLS + DIALOG_EDGES.cols;
  private readonly scroll = new Scroll();

  constructor(
    private readonly session: Session,
    /** After the prefix the next key runs its action, so none can scroll. */
    private readonly afterPrefix = false,
  ) {}

  key(key: Key): void {
    if (['q', '?', 'Enter'].includes(keyName(key))) this.session.closeDialog();
    else this.scroll.key(keyName(key));
  }

  render(room: Size) {
    const { keymap } = this.session.settings;
    const rows = this.scroll.window(inColumns(keyGroups(keymap), room), room.rows);
    const title = `Keys after ${keymap.prefixes.map(spell).join(' or ')}`;
    const { position } = this.scroll;
    const [help] = keymap.keysOf('help');
    const more: Record<string, string> = this.afterPrefix
      ? help
        ? { [help]: 'more' }
        : {}
      : { 'j k': 'scroll' };
    return (
      <DialogBox
        room={room}
        title={title}
        aside={position}
        keys={{ Esc: 'close', ...(position && more), [`${keymap.prefixLabel} twice`]: 'types it' }}
      >
        {rows.map((row, index) => (
          <Line key={index} width={room.cols} left={row} />
        ))}
      </DialogBox>
    );
  }
}
