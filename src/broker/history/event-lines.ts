// Reading the files of the event list, in which any line may be torn or damaged.
import { open, type FileHandle } from 'node:fs/promises';
import type { ZodType } from 'zod';
import { codeOf } from '../../protocol/errors';
import { KIB } from '../../protocol/limits';
import type { Cursor } from '../../protocol/routes/history';
import { parseFrame } from '../../system/websocket';
import { log } from '../log';

/** A string this short is cheap to make and to collect. Whole files took twice as long. */
const SLICE_BYTES = 120 * KIB;

const HEAD = /^(?:\xef\xbb\xbf)?\{"seq":(\d+),"at":(\d+),/;

/** The bytes of some lines, one to a character. Decoding only the lines that matter is much faster. */
export type RawText = string;

/** A line's place in the list, which even a torn one usually has. */
export function cursorOf(line: RawText): Cursor | undefined {
  const [, seq, at] = HEAD.exec(line) ?? [];
  return seq ? { seq: Number(seq), at: Number(at) } : undefined;
}

/** Nothing for a line that is torn or damaged. */
export function parseLine<T>(schema: ZodType<T>, line: RawText): T | undefined {
  return parseFrame(schema, Buffer.from(line.slice(line.indexOf('{')), 'latin1'));
}

/** That of the first line. */
export function startOf(text: RawText): Cursor | undefined {
  return cursorOf(text.slice(text.indexOf('{"seq":')));
}

/** A file's text in slices of whole lines, last first. */
export async function* slicesOf(path: string): AsyncGenerator<RawText> {
  let file: FileHandle | undefined;
  try {
    file = await open(path);
    let buffer = Buffer.allocUnsafe(SLICE_BYTES);
    for (let end = (await file.stat()).size; end > 0;) {
      const from = Math.max(0, end - buffer.length);
      const { bytesRead } = await file.read(buffer, 0, end - from, from);
      const start = from === 0 ? 0 : buffer.subarray(0, bytesRead - 1).indexOf('\n') + 1;
      if (from > 0 && start === 0) {
        // One line is longer than the buffer.
        buffer = Buffer.allocUnsafe(buffer.length * 4);
        continue;
      }
      yield buffer.toString('latin1', start, bytesRead);
      end = from + start;
    }
  } catch (error) {
    noteUnlessMissing(error);
  } finally {
    await file?.close();
  }
}

export function orIfMissing<T>(read: () => T, instead: T): T {
  try {
    return read();
  } catch (error) {
    noteUnlessMissing(error);
    return instead;
  }
}

/** A file may have been pruned, or deleted by the person, since it was listed. */
function noteUnlessMissing(error: unknown): void {
  if (codeOf(error) !== 'ENOENT') log('reading the history failed', error);
}
