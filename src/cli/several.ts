// What the verbs share that take several agents at once.
import { locateAll, type Fleet, type Named } from '../client/fleet';
import { formatAddress } from '../protocol/address';
import { AgentsError, messageOf } from '../protocol/errors';
import { EXIT } from './exit-codes';
import { printError } from './output';

/** The names in `A,B`. A Relay worker's own name can hold a comma. */
export async function splitAddresses(fleet: Fleet, text: string): Promise<string[]> {
  if (!text.includes(',')) return [text];
  const agents = await fleet.local.call('list', {});
  return agents.some((agent) => formatAddress(agent) === text) ? [text] : text.split(',');
}

/** Does the work for all at once, and gives what succeeded, in order. A failure is said, and sets the exit code. */
export async function forEach<T>(
  agents: Named[],
  work: (agent: Named) => Promise<T>,
): Promise<T[]> {
  const results = agents.map((agent) =>
    work(agent).then(
      (result) => [result],
      (error: unknown) => {
        printError(
          `${agent.address}: ${messageOf(error)}`,
          error instanceof AgentsError ? error.hint : undefined,
        );
        exitWith(EXIT.failed);
        return [];
      },
    ),
  );
  return (await Promise.all(results)).flat(1);
}

/** Of several results the worst decides: a failure, then a "not yet". */
export function exitWith(code: number): void {
  if (code !== EXIT.done && process.exitCode !== EXIT.failed) process.exitCode = code;
}

/** For a verb whose `--json` is one value for one agent, and an array for several. */
export async function forOneOrSeveral<T>(
  fleet: Fleet,
  addresses: string[],
  work: (agent: Named, several: boolean) => Promise<T>,
): Promise<T | T[]> {
  const [address = '', ...others] = addresses;
  if (others.length === 0) return work({ ...(await fleet.locate(address)), address }, false);
  return forEach(await locateAll(fleet, addresses), (agent) => work(agent, true));
}
