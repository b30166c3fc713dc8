import { Fleet, type Located } from '../client/fleet';
import { findHome } from '../config/home';
import { codeOf } from '../protocol/errors';
import { printError } from './output';

/** Runs a verb's work with the local broker started, and closes what it opened. */
export async function withFleet<T>(work: (fleet: Fleet) => Promise<T>): Promise<T> {
  const fleet = await Fleet.open(findHome());
  fleet.prompts = Boolean(process.stdin.isTTY && process.stderr.isTTY);
  for (const warning of fleet.warnings) printError(warning);
  try {
    return await work(fleet);
  } catch (error) {
    if (codeOf(error) !== 'not_found') throw error;
    throw await (await import('../client/names')).withSuggestion(fleet, error);
  } finally {
    if (process.stderr.isTTY) adviseUpgrade(fleet);
    fleet.close();
  }
}

const advised = new WeakSet<Fleet>();

/** Says once which of the brokers that have answered are older than this command. */
export function adviseUpgrade(fleet: Fleet): void {
  if (advised.has(fleet)) return;
  advised.add(fleet);
  for (const line of fleet.upgradeAdvice) printError(line);
}

/** Like `withFleet`, for a verb about one `NAME` or `NAME@HOST`. */
export function withAgent<T>(
  address: string,
  work: (located: Located, fleet: Fleet) => Promise<T>,
): Promise<T> {
  return withFleet(async (fleet) => work(await fleet.locate(address), fleet));
}
