import { isUtf8 } from 'node:buffer';
import { AgentsError } from '../protocol/errors';
import { MAX_MESSAGE_BYTES } from '../protocol/limits';
import { messageText, messageTooLarge } from '../protocol/message-text';

/** The limit is on the text as it is stored, and CRLF alone can make the input twice as long. */
const MAX_INPUT_BYTES = 4 * MAX_MESSAGE_BYTES;

/** The text of a message from its argument, or for `-` from stdin. */
export async function readMessage(argument: string): Promise<string> {
  if (argument !== '-') return messageText(argument);
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_INPUT_BYTES) throw messageTooLarge();
    chunks.push(chunk);
  }
  const input = Buffer.concat(chunks);
  if (!isUtf8(input)) throw new AgentsError('failed', 'the text on stdin is not UTF-8');
  return messageText(input.toString());
}
