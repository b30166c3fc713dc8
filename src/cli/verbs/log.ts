import { InvalidArgumentError, type Command } from 'commander';
import { readHistory } from '../../client/history';
import { formatAddress } from '../../protocol/address';
import { MAX_GREP_LENGTH } from '../../protocol/limits';
import type { LoggedTurn } from '../../protocol/routes/history';
import { formatAge, printable, printableLine } from '../../protocol/text';
import { parseCount, parseDuration } from '../arguments';
import { paint, type Style } from '../colour';
import { withFleet } from '../connect';
import { example, print, printError, printJson, type JsonOption } from '../output';

type Options = JsonOption & { since?: number; grep?: string; last?: number };

const OUTCOME_STYLE: Record<string, Style> = { done: 'green', failed: 'red' };

export function define(command: Command): void {
  command
    .description('list or search past turns: who asked what, and the answer')
    .argument('[agent]', 'default: all agents of all hosts')
    .option('--since <duration>', 'only those that ended in the last 30m, 2h, 7d...', parseDuration)
    .option(
      '--grep <text>',
      'only those with this text, in either case, in the prompt or the answer',
      parseText,
    )
    .option('--last <n>', 'only the latest N', parseCount)
    .option('--json', 'print an array of turns, oldest first')
    .addHelpText(
      'after',
      example('agents log api --last 3', 'agents log --since 8h --grep migration'),
    )
    .action((address: string | undefined, { json, since, grep, last }: Options) =>
      withFleet(async (fleet) => {
        const query = { withinMs: since, grep, limit: last };
        const { turns, missing } = await readHistory(fleet, address, query);
        for (const line of missing) printError(line);
        if (json) printJson(turns);
        else if (turns.length === 0) printError('no turns');
        else print(turns.map(describe).join('\n\n'));
      }),
    );
}

function parseText(text: string): string {
  if (text.length <= MAX_GREP_LENGTH) return text;
  throw new InvalidArgumentError(`Use at most ${MAX_GREP_LENGTH} characters.`);
}

function describe(turn: LoggedTurn): string {
  const { agent: name, host, outcome, prompt, answer, failure, from, message } = turn;
  const facts = [
    localTime(turn.startedAt),
    `took ${formatAge(turn.endedAt - turn.startedAt)}`,
    from && `from ${from}`,
    message && `message ${message}`,
  ];
  const heading = [
    paint('bold', printableLine(`${formatAddress({ name, host })} #${turn.turn}`)),
    paint(OUTCOME_STYLE[outcome], printableLine(outcome)),
    paint('dim', printableLine(facts.filter(Boolean).join(', '))),
  ];
  const indented = (text: string | null, margin: string, style?: Style) =>
    text ? paint(style, printable(text).trimEnd().replace(/^/gm, margin)) : [];
  return [
    heading.join('  '),
    indented(prompt, '  > ', 'cyan'),
    indented(answer, '  '),
    indented(failure, '  ', 'red'),
  ]
    .flat()
    .join('\n');
}

function localTime(at: number): string {
  const shifted = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return shifted.toJSON()?.slice(0, 16).replace('T', ' ');
}
