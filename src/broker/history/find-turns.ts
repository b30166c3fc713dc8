// Searches the list of events for turns. It scans each file's bytes, and parses only the lines that hit.
import { MIB } from '../../protocol/limits';
import type { Request, Response } from '../../protocol/routes';
import { LoggedTurn } from '../../protocol/routes/history';
import { cursorOf, parseLine, type RawText } from './event-lines';
import type { EventLog } from './event-log';

/** A reply is built and sent in one go, which must not stall the panes. */
const PAGE = { turns: 2000, bytes: 4 * MIB };

/** Inside a string the quotes would be escaped, so nobody's text can imitate these. */
const ENDS_A_TURN = '"endedAt":';
const REVISED = /"type":"revised"/g;

export interface TurnQuery extends Omit<Request<'log'>, 'agent'> {
  /** The fields that name the agent. */
  of?: Partial<Pick<LoggedTurn, 'agentId' | 'agent' | 'host'>>;
}

export async function findTurns(
  events: EventLog,
  { of, message, grep, withinMs = Infinity, before = Infinity, limit = Infinity }: TurnQuery,
  signal?: AbortSignal,
): Promise<Response<'log'>> {
  const from = Date.now() - withinMs;
  const fields = Object.entries({ ...(message !== undefined && { message }), ...of }).map(
    ([name, value]) => `"${name}":"${stored(value)}"`,
  );
  const hit = new RegExp(grep ? patternOf(grep, stored) : escaped(fields[0] ?? ENDS_A_TURN), 'g');
  const wanted = new RegExp(patternOf(grep ?? '', (text) => text));
  const turns: LoggedTurn[] = [];
  /** The latest record of a turn counts, even if only an earlier one has the text. */
  const seen = new Set<string>();
  let bytes = 0;
  for await (const text of events.newestFirst(before, from)) {
    signal?.throwIfAborted();
    for (const line of linesWith(text, grep ? [hit, REVISED] : [hit])) {
      if (![ENDS_A_TURN, ...fields].every((part) => line.includes(part))) continue;
      const cursor = cursorOf(line);
      const turn =
        cursor && cursor.seq < before && cursor.at >= from && parseLine(LoggedTurn, line);
      if (!turn || seen.has(`${turn.agentId} ${turn.turn}`)) continue;
      seen.add(`${turn.agentId} ${turn.turn}`);
      if (![turn.prompt, turn.answer, turn.failure].some((each) => wanted.test(each ?? '')))
        continue;
      turns.push(turn);
      bytes += line.length;
      if (turns.length >= Math.min(limit, PAGE.turns) || bytes >= PAGE.bytes)
        return { turns: turns.reverse(), earlier: cursor.seq };
    }
  }
  return { turns: turns.reverse(), earlier: null };
}

/** The lines in which any of the patterns is found, last first. */
function linesWith(text: RawText, patterns: RegExp[]): RawText[] {
  const ends = new Map<number, number>();
  for (const pattern of patterns) {
    pattern.lastIndex = 0;
    for (let found; (found = pattern.exec(text));) {
      pattern.lastIndex = text.indexOf('\n', found.index) + 1 || text.length;
      ends.set(text.lastIndexOf('\n', found.index) + 1, pattern.lastIndex);
    }
  }
  return [...ends].sort(([a], [b]) => b - a).map(([start, end]) => text.slice(start, end));
}

/** Text as it is in a file, between its quotes. */
function stored(text: string): RawText {
  return Buffer.from(JSON.stringify(text).slice(1, -1)).toString('latin1');
}

/** Finds the text in either case and either Unicode form, where it is written as `encode` writes it. */
function patternOf(text: string, encode: (text: string) => string): string {
  const choices = (char: string) =>
    [char, char.toLowerCase(), char.toUpperCase()].flatMap((each) => [each, each.normalize('NFD')]);
  return [...text.normalize()]
    .map((char) => `(?:${[...new Set(choices(char))].map(encode).map(escaped).join('|')})`)
    .join('');
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
