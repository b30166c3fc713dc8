import type { Command } from 'commander';
import { locateAll, type Fleet } from '../../client/fleet';
import { waitForAny, waitForTurn, type TurnEnd } from '../../client/wait-for-turn';
import { parseDuration } from '../arguments';
import { withFleet } from '../connect';
import { EXIT } from '../exit-codes';
import { example, printError, printJson, type JsonOption } from '../output';
import { exitWith, forEach } from '../several';
import { exitCodeOf, reportOutcome } from '../turn-outcome';

type Options = JsonOption & { timeout?: number; any?: boolean };

export function define(command: Command): void {
  command
    .description('wait for the turn of the latest prompt to end, and print its answer')
    .argument('<agents...>')
    .option('--any', 'of several agents, wait only for the first')
    .option('--timeout <duration>', 'give up after this long, with exit code 3', parseDuration)
    .option(
      '--json',
      'print {outcome, answer, screen}, or for several an array of {agent, outcome, answer}',
    )
    .addHelpText('after', example('agents wait api --timeout 10m', 'agents wait api web --any'))
    .action((addresses: string[], options: Options) =>
      withFleet((fleet) =>
        (addresses.length > 1 ? waitForSeveral : waitForOne)(fleet, addresses, options),
      ),
    );
}

async function waitForOne(
  fleet: Fleet,
  [address = '']: string[],
  { json, timeout }: Options,
): Promise<void> {
  const end = await waitForTurn(await fleet.locate(address), { timeoutMs: timeout });
  const { outcome, answer, screen } = end;
  exitWith(exitCodeOf(end));
  if (json) printJson({ outcome, answer, screen, failure: end.failure ?? undefined });
  else reportOutcome(end, address);
}

async function waitForSeveral(
  fleet: Fleet,
  addresses: string[],
  { json, timeout: timeoutMs, any }: Options,
): Promise<void> {
  const agents = await locateAll(fleet, addresses);
  const note = (address: string, end: TurnEnd) => {
    exitWith(exitCodeOf(end));
    if (!json) reportOutcome(end, address, true);
    const { outcome, answer, failure } = end;
    return outcome === 'timeout'
      ? []
      : [{ agent: address, outcome, answer, failure: failure ?? undefined }];
  };
  const ended = any
    ? [...(await waitForAny(agents, { timeoutMs }))].map(([{ address }, end]) => note(address, end))
    : await forEach(agents, async (agent) =>
        note(agent.address, await waitForTurn(agent, { timeoutMs })),
      );
  if (json) printJson(ended.flat());
  if (!any || ended.length > 0) return;
  exitWith(EXIT.notYet);
  if (!json) printError('timeout: none of the turns has ended yet');
}
