// A version of an agent that we have never seen may refuse what we add to its command line.
import type { Screen } from '../../terminal/screen';
import type { LaunchReports } from './launch-reports';

/** A complaint may be followed by the whole of the program's help. */
const MAX_ROWS = 200;
const COMPLAINT =
  /unknown|unrecogni[sz]ed|unexpected|invalid|illegal|unsupported|no such|error|fail/i;

/** What a complaint about `hooked` would name, and one about `plain` would not: our flags, and a port. */
export function additionsTo(plain: string[], hooked: string[]): string[] {
  const namesIn = (command: string[]) =>
    command.flatMap((word) => /^(--?\w[\w-]*|\d{4,5}$)/.exec(word)?.[0] ?? []);
  const own = namesIn(plain);
  return [...new Set(namesIn(hooked))].filter((name) => !own.includes(name));
}

/** Why there are no hooks, if the program that has just ended complained of one of those additions. */
export function refusalOn(
  screen: Screen,
  { isHeard, facts: { additions } }: LaunchReports,
): string | undefined {
  if (isHeard || additions.length === 0) return undefined;
  const last = screen.topRow + screen.cursor.y;
  const first = Math.max(screen.firstRow, last - MAX_ROWS);
  const rows = screen.lines(first, last - first + 1);
  const text = rows
    .map((row, i) => (screen.isWrapped(first + i - screen.topRow) ? row : `\n${row}`))
    .join('');
  const words = text
    .split('\n')
    .flatMap((line) => (COMPLAINT.test(line) ? line.split(/[^\w-]+/) : []));
  // yargs leaves out the dashes.
  const bare = /Unknown arguments?: (.*)/.exec(text)?.[1]?.split(/[, ]+/) ?? [];
  const refused = additions.find(
    (it) => words.includes(it) || bare.includes(it.replace(/^-+/, '')),
  );
  return refused && `it refused ${refused.startsWith('-') ? refused : `port ${refused}`}`;
}
