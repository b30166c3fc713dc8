import { Argument, type Command } from 'commander';
import { tooOld } from '../../client/broker-client';
import { AgentsError, messageOf } from '../../protocol/errors';
import type { Request } from '../../protocol/routes';
import { REPORT_EVENTS } from '../../protocol/turns';
import { withAgent } from '../connect';
import { example, printJson, type JsonOption } from '../output';

type Report = Request<'report'>;
type Options = JsonOption & Omit<Report, 'agent' | 'event'>;

export function define(command: Command): void {
  command
    .description('let a program of your own say when its turns start and end')
    .argument('<agent>')
    .addArgument(new Argument('<event>').choices(REPORT_EVENTS))
    .option('--turn <id>', 'the same in every report of one turn')
    .option('--prompt <text>', "the turn's prompt, which can stand in for its id")
    .option('--answer <text>', 'the answer, with stop')
    .option('--reason <text>', 'what went wrong, with failed')
    .option('--session <id>', 'the conversation to resume after a restart')
    .option('--json', 'print {}')
    .addHelpText('after', example('agents report "$AGENTS_NAME" stop --turn 7 --answer "All pass"'))
    .action((address: string, event: Report['event'], { json, ...options }: Options) => {
      if (options.answer !== undefined && event !== 'stop') {
        throw new AgentsError('usage', `--answer goes with stop, not with ${event}`);
      }
      if (options.reason !== undefined && event !== 'failed') {
        throw new AgentsError('usage', `--reason goes with failed, not with ${event}`);
      }
      return withAgent(address, async ({ broker, agent }) => {
        const reply = await broker
          .call('report', { agent, event, ...options, once: crypto.randomUUID() })
          .catch((error: unknown) => {
            if (
              event !== 'failed' ||
              !/^bad report request: event/.test(messageOf(error).replace(/^on \S+: /, ''))
            )
              throw error;
            throw tooOld(broker.transport, 'report failed');
          });
        if (json) printJson(reply);
      });
    });
}
