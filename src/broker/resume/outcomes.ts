// What to wait for after an agent has been started again.
import { isFoundIn } from '../../kinds/pattern';
import type { ResumeStyle } from '../../kinds/resume';
import { waitUntil } from '../../system/wait';
import type { Agent } from '../agent';

/** "At once", for a program that takes many seconds to start on a busy machine. */
const AT_ONCE_MS = 45_000;
/** A failure that says nothing is taken for "nothing to continue" only if it comes this soon. */
const SILENT_FAILURE_MS = 2000;
/** The message is the last thing printed, apart from a hint or a prompt. */
const MESSAGE_ROWS = 8;

/** A conversation that is still not drawn this long after the input line is taken to be empty. */
const LOADING_MS = 20_000;
/** Enough to reach past the last answer, to the prompt before it. */
const TRANSCRIPT_ROWS = 1000;

/** Resolves to whether the condition came true, before the deadline and while the instance lasted. */
export async function until(
  agent: Agent,
  withinMs: number,
  condition: () => boolean,
): Promise<boolean> {
  const disposed = new AbortController();
  const giveUp = () => disposed.abort();
  agent.on('dispose', giveUp);
  const met = await waitUntil(() => condition() || (agent.record.exit ? false : undefined), {
    on: [
      [agent.reader, 'read'],
      [agent, 'exit'],
    ],
    withinMs,
    signal: disposed.signal,
  });
  agent.off('dispose', giveUp);
  return met ?? false;
}

export function isAtPrompt({ reader }: Agent): boolean {
  return !reader.current.kind.isAgent && reader.current.reading.composer === 'empty';
}

/** Keeps an agent `starting`, and so its messages held, until it has drawn its conversation. */
export async function awaitTranscript(agent: Agent, { transcriptRow }: ResumeStyle): Promise<void> {
  if (!transcriptRow) return;
  const { reader, screen } = agent;
  // Above it is the scrollback of the instance before, with the same conversation in it.
  const ownFrom = screen.topRow;
  const hasInputLine = () =>
    reader.current.kind.isAgent && /empty|draft/.test(reader.current.reading.composer);
  const isDrawn = () => {
    const end = screen.topRow + (reader.current.reading.rows?.first ?? 0);
    const from = Math.max(screen.firstRow, Math.min(ownFrom, screen.topRow), end - TRANSCRIPT_ROWS);
    return hasInputLine() && isFoundIn(screen.lines(from, end - from), transcriptRow);
  };
  agent.dispatch({ type: 'loading', isLoading: true });
  if (await until(agent, AT_ONCE_MS, hasInputLine)) await until(agent, LOADING_MS, isDrawn);
  agent.dispatch({ type: 'loading', isLoading: false });
}

/** Whether the resume command fails at once for want of a conversation. A later crash does not count. */
export async function findsNothing(
  agent: Agent,
  style: ResumeStyle,
  inShell: boolean,
): Promise<boolean> {
  const startedAt = performance.now();
  const ownFrom = agent.screen.topRow;
  let worked = false;
  const failed = await until(agent, AT_ONCE_MS, () => {
    const { kind, reading } = agent.reader.current;
    worked ||= kind.isAgent && reading.activity === 'working';
    if (inShell ? !isAtPrompt(agent) : !agent.record.exit?.code) return false;
    const said = lastWords(agent, ownFrom);
    return said
      ? isFoundIn([said], style.nothingToContinue)
      : performance.now() - startedAt < SILENT_FAILURE_MS;
  });
  return failed && !worked && !agent.killed;
}

function lastWords({ screen }: Agent, ownFrom: number): string {
  const last = screen.topRow + screen.cursor.y;
  const from = Math.max(last - MESSAGE_ROWS, Math.min(ownFrom, screen.topRow));
  const rows = screen.lines(from, last - from + 1);
  const top = screen.cursor.y - rows.length + 1;
  return rows
    .map((row, i) => (screen.isWrapped(top + i) ? row : ` ${row}`))
    .join('')
    .replace(/\s+/g, ' ')
    .trim();
}
