import { findHome } from '../config/home';
import { LOCAL_HOST, formatAddress, parseAddress } from '../protocol/address';
import { AgentsError } from '../protocol/errors';
import { printableLine } from '../protocol/text';
import type { SessionOptions } from '../tui/context';
import { withFleet } from './connect';
import { print } from './output';

/** A terminal that has stopped reading would otherwise keep the process for ever. */
const EXIT_DEADLINE_MS = 3000;

export const PASSTHROUGH_HELP = "leave a Relay worker's delivery mode alone while you draft";

function checkNotNested(): void {
  const { AGENTS_NAME, AGENTS_SOCKET } = process.env;
  if (AGENTS_NAME && AGENTS_SOCKET === findHome().socket) {
    throw new AgentsError(
      'failed',
      `refusing to open a session inside its own pane (${AGENTS_NAME})`,
      'Run it in another terminal. Other commands, such as "agents ls", work here.',
    );
  }
}

export function checkIsTerminal(): void {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new AgentsError(
      'failed',
      'this command needs a terminal',
      'In a script, use "agents ls" and "agents read".',
    );
  }
}

/** What `tui`, `attach` and `demo` share. */
export async function openSession(
  names: string[],
  options: SessionOptions,
  clearUp?: () => Promise<void>,
): Promise<void> {
  checkNotNested();
  checkIsTerminal();
  const addresses = names.map(parseAddress);
  // Not a plain import, since the help reads these verbs too, in a bundle that has no TUI.
  const { runSession } = await import('../tui/run');
  try {
    const farewell = await withFleet(async (fleet) => {
      // A grid never waits for another host; a bare pane has nothing else to show.
      for (const address of addresses.filter(({ host }) => options.bare || host === LOCAL_HOST)) {
        const { broker, agent } = await fleet.locate(formatAddress(address));
        await broker.call('get', { agent });
      }
      return runSession(fleet, addresses.map(formatAddress), options);
    });
    // Where it is all cleared up, nothing goes on running.
    if (farewell && !clearUp) print(printableLine(farewell));
  } finally {
    await clearUp?.();
    setTimeout(() => process.exit(), EXIT_DEADLINE_MS).unref();
  }
}
