import type { TurnEnd } from '../client/wait-for-turn';
import { printable } from '../protocol/text';
import { EXIT } from './exit-codes';
import { print, printError } from './output';

const NO_ANSWER: Record<TurnEnd['outcome'], string> = {
  done: 'the turn ended with no answer',
  quiet: 'the screen has settled, and no turn was reported',
  blocked: 'the agent is waiting for a person',
  exited: 'the agent has exited',
  timeout: 'the turn has not ended yet',
};

export function exitCodeOf({ outcome, exitCode }: TurnEnd): number {
  if (outcome === 'blocked' || outcome === 'timeout') return EXIT.notYet;
  return outcome === 'exited' && exitCode !== 0 ? EXIT.failed : EXIT.done;
}

/** Only a terminal acts on control characters; a pipe gets the answer exactly. */
export function printAnswer(answer: string): void {
  print(process.stdout.isTTY ? printable(answer) : answer);
}

/** Prints the answer, or why there is none, and sets the exit code. Screen text is no answer. */
export function reportOutcome(end: TurnEnd, address = 'AGENT'): void {
  process.exitCode = exitCodeOf(end);
  if (end.answer !== null) printAnswer(end.answer);
  else printError(`${end.outcome}: ${NO_ANSWER[end.outcome]}`, `See "agents read ${address}".`);
}
