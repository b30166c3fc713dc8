// Copy mode and the paste buffer, as the session sees them.
import { counted, printable } from '../../protocol/text';
import { writeClipboard } from '../../system/clipboard';
import { SerialQueue } from '../../system/serial-queue';
import type { Needs } from '../context';
import { CopyMode } from '../copy/copy-mode';
import type { Pane } from './pane';

/** Gives the pane's copy mode, and opens one if it has none. */
export function copyModeOf(ui: Needs<'copy'>, pane: Pane, byMouse = false): CopyMode {
  const agent = { instance: pane.agent.instance };
  return (pane.copy ??= new CopyMode({
    fetchHistory: (range) =>
      pane.broker.call('history', { agent, ...range }, { signal: ui.signal }),
    size: pane.size,
    caret: pane.caret,
    byMouse,
    onChange: () => ui.changed(),
    onCopy: (text) => ui.attempt(copy(ui, text)),
    onExit: (problem) => {
      pane.leaveCopyMode();
      if (problem) ui.say(problem, 'bad');
      else ui.changed();
    },
  }));
}

/** A triple click copies a word and then a line, and the line has to be what stays. */
const copies = new SerialQueue();

/** A terminal never says whether it has taken a copy, so only the system's tool makes it sure. */
async function copy(ui: Needs<'copy'>, text: string): Promise<void> {
  ui.copy(text);
  const isSure = await copies.run(() => writeClipboard(text));
  const lines = text.trimEnd().split('\n').length;
  const what = lines > 1 ? `${lines} lines` : counted([...text].length, 'character');
  const paste = ui.settings.keymap.label('paste');
  if (isSure) ui.say(`copied ${what} to the clipboard; ${paste} pastes`, 'good');
  else ui.say(`copied ${what} for ${paste}, and asked the terminal to copy too`);
}

export function pasteBuffer(ui: Needs<'panes' | 'buffer'>): void {
  const {
    dialog,
    panes: { focused: pane },
  } = ui;
  if (!ui.buffer) return ui.say('nothing has been copied yet');
  if (dialog) return dialog.paste?.(ui.buffer);
  if (pane) pasteText(pane, ui.buffer);
}

/** Pastes as a terminal does. A program can fill the buffer, so it must not end the paste early. */
export function pasteText(pane: Pane, text: string): void {
  pane.leaveCopyMode();
  pane.send({
    type: 'paste',
    bytes: Buffer.from(printable(text.replace(/\r\n?/g, '\n')).replaceAll('\n', '\r')),
  });
}
