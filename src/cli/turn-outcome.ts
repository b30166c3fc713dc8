import type { TurnEnd } from '../client/wait-for-turn';
import { printable, printableLine } from '../protocol/text';
import { paint } from './colour';
import { EXIT } from './exit-codes';
import { print, printError } from './output';

const NO_ANSWER: Record<TurnEnd['outcome'], string> = {
  done: 'the turn ended with no answer',
  failed: 'the turn has failed',
  quiet: 'the screen has settled, and no turn was reported',
  blocked: 'the agent is waiting for a person',
  exited: 'the agent has exited',
  timeout: 'the turn has not ended yet',
};

export function exitCodeOf({ outcome, exitCode }: TurnEnd): number {
  if (outcome === 'blocked' || outcome === 'timeout') return EXIT.notYet;
  if (outcome === 'failed') return EXIT.failed;
  return outcome === 'exited' && exitCode !== 0 ? EXIT.failed : EXIT.done;
}

/** Only a terminal acts on control characters; a pipe gets the answer exactly. */
export function printAnswer(answer: string): void {
  print(process.stdout.isTTY ? printable(answer) : answer);
}

/** Prints the answer, or why there is none. Screen text is no answer. Among several, it names the agent. */
export function reportOutcome(
  { outcome, answer, failure, noHooks }: TurnEnd,
  address: string,
  several = false,
): void {
  if (several) print(paint('bold', printableLine(`${address}: ${outcome}`)));
  if (answer !== null) printAnswer(answer);
  if (answer !== null && outcome !== 'failed') return;
  const cause = `${several ? address : outcome}: ${failure ?? NO_ANSWER[outcome]}`;
  printError(
    noHooks ? `${cause}, since it has ${noHooks}` : cause,
    `See "agents read ${address}".`,
  );
}
