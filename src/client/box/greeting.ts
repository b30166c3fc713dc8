// The bridge's first line. Whatever a start-up file has printed before it is skipped.
import type { Readable } from 'node:stream';
import { PROTOCOL_VERSION } from '../../protocol/version';

export const GREETING = `\0agents-bridge ${PROTOCOL_VERSION}\n`;

const ANY_GREETING = /\0agents-bridge (\d{1,9})\n/;
/** More than the longest greeting, which may come in pieces. */
const TAIL_CHARS = 32;

/** Gives the bridge's protocol version, and leaves the stream paused at the byte after the line. */
export function readGreeting(stream: Readable): Promise<number> {
  let tail = '';
  return new Promise((resolve) => {
    stream.on('data', function scan(chunk: Buffer) {
      const text = tail + chunk.toString('latin1');
      const match = ANY_GREETING.exec(text);
      tail = text.slice(-TAIL_CHARS);
      if (!match) return;
      stream.off('data', scan).pause();
      stream.unshift(Buffer.from(text.slice(match.index + match[0].length), 'latin1'));
      resolve(Number(match[1]));
    });
  });
}
