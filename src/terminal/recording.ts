// Reads asciicast v2: a JSON header line, then one `[time, code, data]` line for each event.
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
  let size: Size | undefined;
  const events: RecordingEvent[] = [];
  for (const [index, raw] of text.split('\n').entries()) {
    // Trimming also takes off a byte order mark and a carriage return.
    const json = raw.trim();
    if (!json) continue;
    const line = index + 1;
    const fail = (problem: string): never => {
      throw new AgentsError('failed', `${name}, line ${line}: ${problem}`);
    };
    const value = parseJson(json, fail);
    if (size) events.push(...parseEvent(value, line, fail));
    else size = parseHeader(value, fail);
  }
  if (!size) throw new AgentsError('failed', `${name} is empty`);
  return { size, events };
}

type Fail = (problem: string) => never;

function parseJson(json: string, fail: Fail): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return fail('not valid JSON');
  }
}

function parseHeader(header: unknown, fail: Fail): Size {
  const { version, width, height } = Object(header) as Record<string, unknown>;
  if (version !== 2) fail('not the header of an asciicast v2 file');
  return parseSize(width, height, fail);
}

function parseEvent(event: unknown, line: number, fail: Fail): RecordingEvent[] {
  const [time, code, data] = Array.isArray(event) ? (event as unknown[]) : [];
  if (typeof time !== 'number' || typeof code !== 'string' || typeof data !== 'string') {
    return fail('an event must be [time, code, text]');
  }
  if (code === 'r') {
    const [, cols, rows] = /^(\d+)x(\d+)$/.exec(data) ?? fail('a resize must be COLSxROWS');
    return [{ time, line, type: 'resize', size: parseSize(Number(cols), Number(rows), fail) }];
  }
  const type = TYPES.get(code);
  return type ? [{ time, line, type, data }] : [];
}

function parseSize(cols: unknown, rows: unknown, fail: Fail): Size {
  const { data, error } = Size.safeParse({ cols, rows });
  return data ?? fail(`bad screen size: ${error.issues[0]?.message}`);
}
