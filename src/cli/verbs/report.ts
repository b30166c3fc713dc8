import { Argument, type Command } from 'commander';
import { AgentsError } from '../../protocol/errors';
import type { Request } from '../../protocol/routes';
import { REPORT_EVENTS } from '../../protocol/turns';
import { withAgent } from '../connect';
import { example, printJson, type JsonOption } from '../output';

type Report = Request<'report'>;
type Options = JsonOption & Omit<Report, 'agent' | 'event'>;

export function define(command: Command): void {
  command
    .description('report a turn, for a program that has no built-in hooks')
    .argument('<agent>')
    .addArgument(new Argument('<event>').choices(REPORT_EVENTS))
    .option('--turn <id>', 'the same in every report of one turn')
    .option('--prompt <text>', "the turn's prompt, which can stand in for its id")
    .option('--answer <text>', 'the answer, with stop')
    .option('--session <id>', 'the conversation to resume after a restart')
    .option('--json', 'print {}')
    .addHelpText('after', example('agents report "$AGENTS_NAME" stop --turn 7 --answer "All pass"'))
    .action((address: string, event: Report['event'], { json, ...options }: Options) => {
      if (options.answer !== undefined && event !== 'stop') {
        throw new AgentsError('usage', `--answer goes with stop, not with ${event}`);
      }
      return withAgent(address, async ({ broker, agent }) => {
        const reply = await broker.call('report', { agent, event, ...options });
        if (json) printJson(reply);
      });
    });
}
