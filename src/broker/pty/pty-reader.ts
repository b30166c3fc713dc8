import { readSync } from 'node:fs';
import type { ReadStream } from 'node:tty';
import { KIB } from '../../protocol/limits';

/** A read gives 4 KiB at most on Linux, and 1 KiB on macOS. A shorter one has emptied the terminal. */
const LONG_READ_BYTES = 1000;
/** A flood is read this much at a time, which keeps another pane's echo waiting for half a millisecond. */
const FLOOD_BYTES = 32 * KIB;
/** More than a terminal holds. Only a process that outlives the agent could write on past it. */
const DRAIN_BYTES = 256 * KIB;

const NOTHING = Buffer.alloc(0);
const scratch = Buffer.allocUnsafeSlow(DRAIN_BYTES);

/** A stream that is paused still reads ahead, so it is its handle that we stop. */
export interface PtyStream extends ReadStream {
  _handle: { readStart(): void; readStop(): void } | null;
}

/** Reads a PTY: through its stream, and straight from its descriptor where the stream would not do. */
export class PtyReader {
  constructor(
    private readonly stream: PtyStream,
    private readonly descriptor: number,
    private readonly deliver: (bytes: Buffer) => void,
  ) {
    // The stream has to be opened with an encoding, and Latin-1 hands over the bytes unchanged.
    stream.setEncoding('latin1').on('data', (text: string) => {
      const bytes = Buffer.from(text, 'latin1');
      if (bytes.length < LONG_READ_BYTES) deliver(bytes);
      else this.readOn(bytes, FLOOD_BYTES, LONG_READ_BYTES);
    });

    // Both would lose the last output: libuv takes a short read after a hang-up for the end, and
    // node-pty closes the stream 200 ms after the exit, whether or not it has been read.
    const drain = () => this.readOn(NOTHING, DRAIN_BYTES, 1);
    const destroy = stream.destroy.bind(stream);
    stream.prependListener('end', drain);
    stream.destroy = (error) => (drain(), destroy(error));
  }

  setPaused(paused: boolean): void {
    if (paused) this.stream._handle?.readStop();
    else this.stream._handle?.readStart();
  }

  /** Delivers what is waiting, paused or not. */
  poll(): void {
    this.readOn(NOTHING, FLOOD_BYTES, LONG_READ_BYTES);
  }

  /** Delivers `start` and what follows it, up to `limit` or a read of less than `least`. */
  private readOn(start: Buffer, limit: number, least: number): void {
    // Once closed, the number may already belong to another agent's terminal.
    if (this.stream.destroyed) return;
    let length = start.copy(scratch);
    try {
      for (let count = least; count >= least && length < limit; length += count) {
        count = readSync(this.descriptor, scratch, length, limit - length, null);
      }
    } catch {
      // EAGAIN or EIO: nothing is left, for now or for good.
    }
    if (length > 0) this.deliver(Buffer.from(scratch.subarray(0, length)));
  }
}
