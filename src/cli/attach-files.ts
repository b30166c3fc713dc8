import { upload, type Attachment } from '../client/attachments';
import type { Fleet } from '../client/fleet';
import { shellQuote } from '../protocol/shell-quote';
import { withProgress } from './progress';

/** Copies the files to the agent's host, and gives the text with their paths there after it. */
export async function attachFiles(
  fleet: Fleet,
  address: string,
  text: string,
  files: Attachment[],
): Promise<string> {
  if (files.length === 0) return text;
  const { broker, agent } = await fleet.locate(address);
  const { id, kind } = await broker.call('get', { agent });
  const words = [text];
  for (const file of files) {
    let done = 0;
    const sending = upload({ broker, agent: { id } }, file, {
      progress: (percent) => (done = percent),
    });
    const path = await withProgress(() => `sending ${file.name} to ${address}: ${done}%`, sending);
    words.push(kind === 'shell' ? shellQuote(path) : path);
  }
  return words.join(' ');
}
