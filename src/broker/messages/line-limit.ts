import { AgentsError } from '../../protocol/errors';
import { terminalFlags } from '../reading/terminal-probe';

/** The kernel cuts a longer line that it collects itself, and echoes the whole of it all the same. */
const MAX_LINE_BYTES = process.platform === 'linux' ? 4095 : 1023;
/** For the sender's name and the closing space. */
const WORDING_BYTES = 300;

/** Rejects if a program with no line editor, such as dash, would get only a part of the text. */
export async function checkLineFits(text: string, isAgent: boolean, tty?: string): Promise<void> {
  const lengths = (isAgent ? [text] : text.split('\n')).map((line) => Buffer.byteLength(line));
  const room = MAX_LINE_BYTES - (isAgent ? WORDING_BYTES : 0);
  if (!tty || lengths.every((length) => length <= room)) return;
  const flags = await terminalFlags(tty).catch(() => null);
  if (!flags?.canonical) return;
  throw new AgentsError('too_large', `the program cannot take a line of over ${room} bytes`);
}
