import type { Command } from 'commander';
import { waitForTurn } from '../../client/wait-for-turn';
import { parseDuration } from '../arguments';
import { withAgent } from '../connect';
import { example, printJson, type JsonOption } from '../output';
import { exitCodeOf, reportOutcome } from '../turn-outcome';

export function define(command: Command): void {
  command
    .description('wait for the turn of the latest prompt to end, and print its answer')
    .argument('<agent>')
    .option('--timeout <duration>', 'give up after this long, with exit code 3', parseDuration)
    .option('--json', 'print {outcome, answer, screen}')
    .addHelpText('after', example('agents wait api --timeout 10m'))
    .action((address: string, { json, timeout }: JsonOption & { timeout?: number }) =>
      withAgent(address, async (located) => {
        const end = await waitForTurn(located, { timeoutMs: timeout });
        if (!json) return reportOutcome(end, address);
        printJson({ outcome: end.outcome, answer: end.answer, screen: end.screen });
        process.exitCode = exitCodeOf(end);
      }),
    );
}
