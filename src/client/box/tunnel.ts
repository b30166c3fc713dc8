import type { ClientHttp2Stream } from 'node:http2';
import { Duplex } from 'node:stream';

/** In megabytes. Past its default of 10, which one paste can take, a session refuses new streams. */
export const SESSION_OPTIONS = { maxSessionMemory: 256 };

/**
 * A CONNECT stream, for `http` and `ws` to use as their socket. Both end a batch of writes with an
 * empty one, for which `node:http2` frees the batch before it has been sent. So each batch is joined.
 */
export function asSocket(stream: ClientHttp2Stream): Duplex {
  const pass = (bytes: Buffer) => void (socket.push(bytes) || stream.pause());
  const socket: Duplex = new Duplex({
    allowHalfOpen: false,
    read: () => void stream.resume(),
    writev(chunks, done) {
      const bytes = Buffer.concat(chunks.map(({ chunk }) => chunk as Buffer));
      if (bytes.length) stream.write(bytes, done);
      else done();
    },
    final: (done) => void stream.end(done),
    destroy(error, done) {
      // A peer that is sent a thousand resets in a row takes it for an attack, and hangs up.
      if (stream.writableLength) stream.destroy();
      else stream.off('data', pass).end().resume();
      done(error);
    },
  });
  stream.on('data', pass);
  stream.on('error', (error: Error) => socket.destroy(error));
  // Not `destroy`: the reader is still owed what came before.
  for (const event of ['end', 'close']) stream.on(event, () => socket.push(null));
  return socket.on('error', () => {});
}
