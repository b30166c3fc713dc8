import type { Command } from 'commander';
import { withAgent } from '../connect';
import { EXIT } from '../exit-codes';
import { example, printError, printJson, type JsonOption } from '../output';
import { printAnswer } from '../turn-outcome';

export function define(command: Command): void {
  command
    .description('print the answer to the latest prompt')
    .argument('<agent>')
    .option('--json', 'print {answer}')
    .addHelpText('after', example('agents result api'))
    .action((address: string, { json }: JsonOption) =>
      withAgent(address, async ({ broker, agent }) => {
        const { answer } = await broker.call('result', { agent });
        if (answer === null) process.exitCode = EXIT.notYet;
        if (json) printJson({ answer });
        else if (answer !== null) printAnswer(answer);
        else {
          const cause = `${address} has reported no answer to its latest prompt`;
          printError(cause, `Wait for one: agents wait ${address}`);
        }
      }),
    );
}
