import { Option, type Command } from 'commander';
import { readAttachment } from '../../client/attachments';
import { sendMessage, type Sent } from '../../client/send-message';
import type { Manner, MessageState } from '../../protocol/message';
import { printableLine } from '../../protocol/text';
import { parseDuration } from '../arguments';
import { attachFiles } from '../attach-files';
import { withFleet } from '../connect';
import { EXIT } from '../exit-codes';
import { example, print, printError, printJson, type JsonOption } from '../output';
import { readMessage } from '../read-message';
import { exitWith, forOneOrSeveral, splitAddresses } from '../several';
import { exitCodeOf, reportOutcome } from '../turn-outcome';

interface Options extends JsonOption, Omit<Manner, 'noEnter'> {
  wait?: boolean;
  queue?: boolean;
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
    .argument('<agent>', 'one, or several joined by commas')
    .argument('<text>', 'the message; - reads it from stdin')
    .option('--wait', 'stay until the turn that it starts has ended, and print the answer')
    .option(
      '--timeout <duration>',
      'stay at most this long; a held message stays queued',
      parseDuration,
    )
    .addOption(
      new Option('--queue', 'exit 0 as soon as it is stored').conflicts(['wait', 'timeout']),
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
    .option('--json', 'print {id, state, reason, answer}, or an array for several')
    .addHelpText(
      'after',
      example(
        'agents send api "run the tests" --wait',
        'git diff | agents send reviewer -',
        'agents send api,web "rebase on main" --queue',
      ),
    )
    .action(async (names: string, argument: string, options: Options) => {
      const { json, timeout, enter, attach = [], ...manner } = options;
      const text = await readMessage(argument);
      const files = await Promise.all(attach.map(readAttachment));
      const results = await withFleet(async (fleet) =>
        forOneOrSeveral(fleet, await splitAddresses(fleet, names), async ({ address }, several) => {
          const whole = await attachFiles(fleet, address, text, files);
          const sent = await sendMessage(fleet, address, whole, {
            ...manner,
            noEnter: !enter,
            timeoutMs: timeout,
          });
          exitWith(exitCodeFor(sent, options));
          if (!json) report(sent, address, several, options);
          const { id, state, reason, paused, end } = sent;
          const turn = {
            answer: end?.answer ?? null,
            outcome: end?.outcome,
            failure: end?.failure ?? undefined,
          };
          return { ...(several && { agent: address }), id, state, reason, paused, ...turn };
        }),
      );
      if (json) printJson(results);
    });
}

function exitCodeFor({ state, end }: Sent, { wait, queue }: Options): number {
  if (end) return exitCodeOf(end);
  if (queue && state !== 'cancelled') return EXIT.done;
  return wait && state === 'delivered' ? EXIT.notYet : EXIT_CODES[state];
}

function report(sent: Sent, address: string, several: boolean, options: Options): void {
  const { id, state, reason, end } = sent;
  if (end) return reportOutcome(end, address, several);
  const to = several ? ` to ${printableLine(address)}` : '';
  if (exitCodeFor(sent, options) === EXIT.done)
    return print(`${options.queue ? 'queued' : 'delivered'} ${id}${to}`);
  const hints: Partial<Record<MessageState, string>> = {
    held: `It stays queued${sent.paused ? '' : ', and goes when that is safe'}. To withdraw it: agents cancel ${id}`,
    delivered: `Do not send it again. See "agents read ${address}".`,
    unconfirmed: `See "agents read ${address}". If it did not arrive: agents resend ${id}`,
  };
  printError(`message ${id}${to} is ${state}${reason ? `: ${reason}` : ''}`, hints[state]);
}
