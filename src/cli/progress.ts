import { printableLine } from '../protocol/text';
import { printError } from './output';

/** Work that is over sooner needs no comment. */
const QUIET_MS = 1000;
const CLEAR_LINE = '\r\x1b[K';

/** Says on stderr what is taking long: a line that counts the seconds, or one plain line in a log. */
export async function withProgress<T>(
  doing: string | (() => string),
  work: Promise<T>,
): Promise<T> {
  const { stderr } = process;
  const live = stderr.isTTY && process.env.TERM !== 'dumb';
  let seconds = 0;
  const timer = setInterval(() => {
    seconds += QUIET_MS / 1000;
    const text = typeof doing === 'string' ? doing : doing();
    // With wrapping off, a line that is too long can still be cleared.
    if (live) stderr.write(`${CLEAR_LINE}\x1b[?7l${seconds} s  ${printableLine(text)}\x1b[?7h`);
    else if (seconds === 1) printError(`${text}...`);
  }, QUIET_MS);
  try {
    return await work;
  } finally {
    clearInterval(timer);
    if (live && seconds > 0) stderr.write(CLEAR_LINE);
  }
}
