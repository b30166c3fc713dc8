// Copy mode and the paste buffer, as the session sees them.
import { counted, printable } from '../../protocol/text';
import { CopyMode } from '../copy/copy-mode';
import type { Session } from '../session';
import type { Pane } from './pane';

/** Gives the pane's copy mode, and opens one if it has none. */
export function copyModeOf(session: Session, pane: Pane, byMouse = false): CopyMode {
  const agent = { instance: pane.agent.instance };
  return (pane.copy ??= new CopyMode({
    fetchHistory: (range) =>
      pane.broker.call('history', { agent, ...range }, { signal: session.signal }),
    size: pane.size,
    caret: pane.caret,
    byMouse,
    onChange: () => session.changed(),
    onCopy: (text) => {
      session.copy(text);
      const lines = text.trimEnd().split('\n').length;
      const what = lines > 1 ? `${lines} lines` : counted([...text].length, 'character');
      session.say(`copied ${what}; ${session.settings.keymap.label('paste')} pastes`, 'good');
    },
    onExit: (problem) => {
      pane.leaveCopyMode();
      if (problem) session.say(problem, 'bad');
      else session.changed();
    },
  }));
}

/** Pastes as a terminal does. A program can fill the buffer, so it must not end the paste early. */
export function pasteBuffer(session: Session): void {
  const {
    dialog,
    panes: { focused: pane },
  } = session;
  if (!session.buffer) return session.say('nothing has been copied yet');
  if (dialog) return dialog.paste?.(session.buffer);
  pane?.leaveCopyMode();
  pane?.send({
    type: 'paste',
    bytes: Buffer.from(printable(session.buffer).replaceAll('\n', '\r')),
  });
}
