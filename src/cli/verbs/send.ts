import type { Command } from 'commander';
import { readAttachment } from '../../client/attachments';
import { sendMessage, type Sent } from '../../client/send-message';
import type { Manner, MessageState } from '../../protocol/message';
import { parseDuration } from '../arguments';
import { attachFiles } from '../attach-files';
import { withFleet } from '../connect';
import { EXIT } from '../exit-codes';
import { example, print, printError, printJson, type JsonOption } from '../output';
import { readMessage } from '../read-message';
import { exitCodeOf, reportOutcome } from '../turn-outcome';

interface Options extends JsonOption, Omit<Manner, 'noEnter'> {
  wait?: boolean;
  timeout?: number;
  enter: boolean;
  attach?: string[];
}

const EXIT_CODES: Record<MessageState, number> = {
  delivered: EXIT.done,
  cancelled: EXIT.failed,
  held: EXIT.notYet,
  delivering: EXIT.notYet,
  unconfirmed: EXIT.notYet,
};

export function define(command: Command): void {
  command
    .description('store a message, and deliver it when that is safe')
    .argument('<agent>')
    .argument('<text>', 'the message; - reads it from stdin')
    .option('--wait', 'stay until the turn that it starts has ended, and print the answer')
    .option(
      '--timeout <duration>',
      'stay at most this long; a held message stays queued',
      parseDuration,
    )
    .option('--raw', "add no sender's name or space, and let /commands act")
    .option('--no-enter', 'leave the text as a draft')
    .option('--interrupt', 'stop a running turn first')
    .option('--around-draft', "set a person's draft aside, and put it back afterwards")
    .option(
      '--attach <file>',
      "copy a file to the agent's host, and add its path there to the text; repeatable",
      (file, files: string[] = []) => [...files, file],
    )
    .option('--json', 'print {id, state, reason, answer}')
    .addHelpText(
      'after',
      example('agents send api "run the tests" --wait', 'git diff | agents send reviewer -'),
    )
    .action(async (address: string, argument: string, options: Options) => {
      const { json, timeout, enter, attach = [], ...manner } = options;
      const text = await readMessage(argument);
      const files = await Promise.all(attach.map(readAttachment));
      const sent = await withFleet(async (fleet) =>
        sendMessage(fleet, address, await attachFiles(fleet, address, text, files), {
          ...manner,
          noEnter: !enter,
          timeoutMs: timeout,
        }),
      );
      const { id, state, reason, end } = sent;
      process.exitCode = end ? exitCodeOf(end) : EXIT_CODES[state];
      if (json)
        printJson({ id, state, reason, answer: end?.answer ?? null, outcome: end?.outcome });
      else report(sent, address);
    });
}

function report({ id, state, reason, end }: Sent, address: string): void {
  if (end) return reportOutcome(end, address);
  if (state === 'delivered') return print(`delivered ${id}`);
  const hints: Partial<Record<MessageState, string>> = {
    held: `It stays queued, and goes when that is safe. To withdraw it: agents cancel ${id}`,
    unconfirmed: `See "agents read ${address}". If it did not arrive: agents resend ${id}`,
  };
  printError(`message ${id} is ${state}${reason ? `: ${reason}` : ''}`, hints[state]);
}
