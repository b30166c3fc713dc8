import type { Command } from 'commander';
import { readResult } from '../../client/messages';
import { withAgent } from '../connect';
import { EXIT } from '../exit-codes';
import { example, printError, printJson, type JsonOption } from '../output';
import { printAnswer } from '../turn-outcome';

export function define(command: Command): void {
  command
    .description('print the answer to the latest prompt, or to one message')
    .argument('<agent>')
    .option('--message <id>', 'the id that "agents send" gave')
    .option('--json', 'print {answer}')
    .addHelpText('after', example('agents result api', 'agents result api --message 3f9c01d2a7be'))
    .action((address: string, { json, message }: JsonOption & { message?: string }) =>
      withAgent(address, async (located) => {
        const { answer, failure, noHooks } = await readResult(located, message);
        if (answer === null) process.exitCode = EXIT.notYet;
        if (json) printJson({ answer, failure });
        else if (answer !== null) printAnswer(answer);
        else {
          const asked = message === undefined ? 'its latest prompt' : `message ${message}`;
          const cause = `${address} has reported no answer to ${asked}${failure ? `: ${failure}` : ''}`;
          if (noHooks)
            printError(`${cause}, since it has ${noHooks}`, `See "agents read ${address}".`);
          else
            printError(
              cause,
              failure ? `See "agents read ${address}".` : `Wait for one: agents wait ${address}`,
            );
        }
      }),
    );
}
