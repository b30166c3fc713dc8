// Reads asciicast: a JSON header line, then one `[time, code, data]` line for each event. In version 2
// the time counts from the start. In version 3 it counts from the event before, and `#` begins a comment.
import { Size } from '../protocol/agent';
import { AgentsError } from '../protocol/errors';

export type RecordingEvent = { time: number; line: number } & (
  { type: 'output' | 'input' | 'marker'; data: string } | { type: 'resize'; size: Size }
);

export interface Recording {
  size: Size;
  /** Events with other codes, which the format allows, are left out. */
  events: RecordingEvent[];
}

const TYPES = new Map<unknown, 'output' | 'input' | 'marker'>([
  ['o', 'output'],
  ['i', 'input'],
  ['m', 'marker'],
]);

/** `name` is what errors call the recording, such as its path. */
export function parseRecording(text: string, name = 'the recording'): Recording {
  let header: { size: Size; version: 2 | 3 } | undefined;
  let time = 0;
  const events: RecordingEvent[] = [];
  for (const [index, raw] of text.split('\n').entries()) {
    // Trimming also takes off a byte order mark and a carriage return.
    const json = raw.trim();
    if (!json || (header?.version === 3 && json.startsWith('#'))) continue;
    const line = index + 1;
    const fail = (problem: string): never => {
      throw new AgentsError('failed', `${name}, line ${line}: ${problem}`);
    };
    const value = parseJson(json, fail);
    if (!header) {
      header = parseHeader(value, fail);
      continue;
    }
    const [stamp, code, data] = Array.isArray(value) ? (value as unknown[]) : [];
    if (typeof stamp !== 'number' || typeof code !== 'string' || typeof data !== 'string')
      return fail('an event must be [time, code, text]');
    // To the microsecond, as the formats are written, so that a sum is the time that version 2 would give.
    time = header.version === 3 ? Math.round((time + stamp) * 1e6) / 1e6 : stamp;
    const type = TYPES.get(code);
    if (type) events.push({ time, line, type, data });
    else if (code === 'r')
      events.push({ time, line, type: 'resize', size: parseResize(data, fail) });
  }
  if (!header) throw new AgentsError('failed', `${name} is empty`);
  return { size: header.size, events };
}

type Fail = (problem: string) => never;

function parseJson(json: string, fail: Fail): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return fail('not valid JSON');
  }
}

function parseHeader(header: unknown, fail: Fail): { size: Size; version: 2 | 3 } {
  const { version, width, height, term } = Object(header) as Record<string, unknown>;
  const { cols, rows } = Object(term) as Record<string, unknown>;
  if (version === 2) return { version, size: parseSize(width, height, fail) };
  if (version === 3) return { version, size: parseSize(cols, rows, fail) };
  return fail('not the header of an asciicast v2 or v3 file');
}

function parseResize(data: string, fail: Fail): Size {
  const [, cols, rows] = /^(\d+)x(\d+)$/.exec(data) ?? fail('a resize must be COLSxROWS');
  return parseSize(Number(cols), Number(rows), fail);
}

function parseSize(cols: unknown, rows: unknown, fail: Fail): Size {
  const { data, error } = Size.safeParse({ cols, rows });
  return data ?? fail(`bad screen size: ${error.issues[0]?.message}`);
}
