import type { Command } from 'commander';
import { parseCount } from '../arguments';
import { withAgent } from '../connect';
import { EXIT } from '../exit-codes';
import { example, printError, printJson, type JsonOption } from '../output';

export function define(command: Command): void {
  command
    .description("answer an agent's open question with one of its choices")
    .argument('<agent>')
    .argument('<n>', 'the choice, counted from 1', parseCount)
    .option(
      '--question <id>',
      'only if it is this question, by the id that "agents ls --json" gives',
    )
    .option('--json', 'print {}')
    .addHelpText('after', example('agents answer api 1'))
    .action(
      (address: string, choice: number, { json, question }: JsonOption & { question?: string }) =>
        withAgent(address, async ({ broker, agent }) => {
          const { answered, reason } = await broker.call('answer', { agent, choice, question });
          if (json) printJson({});
          if (answered) return;
          process.exitCode = EXIT.notYet;
          printError(`not answered: ${reason}`, `See "agents read ${address}".`);
        }),
    );
}
