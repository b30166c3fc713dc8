import { AgentsError } from '../../protocol/errors';
import { platform } from '../../system/platform';

/** For the sender's name and the closing space. */
const WORDING_BYTES = 300;

/** Rejects if a program with no line editor, such as dash, would get only a part of the text. The kernel would echo all of it. */
export async function checkLineFits(text: string, isAgent: boolean, tty?: string): Promise<void> {
  const lengths = (isAgent ? [text] : text.split('\n')).map((line) => Buffer.byteLength(line));
  const room = platform.lineBytes - (isAgent ? WORDING_BYTES : 0);
  if (!tty || lengths.every((length) => length <= room)) return;
  const flags = await platform.terminalFlags(tty).catch(() => null);
  if (!flags?.canonical) return;
  throw new AgentsError('too_large', `the program cannot take a line of over ${room} bytes`);
}
