import { AgentsError } from './errors';
import { KIB, MAX_MESSAGE_BYTES } from './limits';
import type { MessageState } from './message';
import { printable } from './text';

export function isWaiting(state: MessageState): boolean {
  return state === 'held' || state === 'delivering';
}

export function messageTooLarge(): AgentsError {
  return new AgentsError(
    'too_large',
    `the message is over the limit of ${MAX_MESSAGE_BYTES / KIB} KiB`,
    'Put the text in a file, and send its path.',
  );
}

/** The text as it is stored: with line feeds, and with nothing that a terminal would act on. */
export function messageText(input: string): string {
  const plain = printable(input.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'));
  // The Enter that submits it ends its last line.
  let end = plain.length;
  while (plain[end - 1] === '\n') end--;
  const text = plain.slice(0, end).replace(/^\n+/, '');
  if (Buffer.byteLength(text) > MAX_MESSAGE_BYTES) throw messageTooLarge();
  if (text.trim() !== '') return text;
  throw new AgentsError('usage', 'the message is empty', 'To press a key, use "agents keys".');
}
