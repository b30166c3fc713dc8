import { readSync } from 'node:fs';
import { ReadStream } from 'node:tty';
import { KIB } from '../../protocol/limits';
import { privateDescriptors } from '../../system/child';

/** A read gives 4 KiB at most on Linux, and 1 KiB on macOS. A shorter one has emptied the terminal. */
const LONG_READ_BYTES = 1000;
/** A flood is read this much at a time, which is quicker, but keeps all else waiting for a millisecond or two. */
const FLOOD_BYTES = 32 * KIB;
/** So for this long after any program was written to, a flood gets one read at a time. */
const TYPING_MS = 500;
/** More than a terminal holds. Only a process that outlives the agent could write on past it. */
const DRAIN_BYTES = 256 * KIB;

const NOTHING = Buffer.alloc(0);
const scratch = Buffer.allocUnsafeSlow(DRAIN_BYTES);
let typingUntil = 0;

/** A program has been written to, so an echo is awaited, and more keys may follow. */
export function expectEcho(): void {
  typingUntil = performance.now() + TYPING_MS;
}

/** A stream that is paused still reads ahead, so it is its handle that we stop. */
interface PtyStream extends ReadStream {
  _handle: { readStart(): void; readStop(): void; setBlocking(blocking: boolean): void } | null;
}

/**
 * Reads a PTY's master, and owns its descriptor: through a stream, and straight from the
 * descriptor where the stream would not do.
 */
export class PtyReader {
  /** Nothing more is delivered. The descriptor stays open until `close`. */
  ended = false;
  private readonly stream: PtyStream;

  constructor(
    readonly descriptor: number,
    private readonly deliver: (bytes: Buffer) => void,
    /** Called when nobody has the other end open any more. */
    onEnd: () => void,
  ) {
    privateDescriptors.add(descriptor);
    this.stream = new ReadStream(descriptor) as PtyStream;
    const finish = () => {
      if (this.ended) return this.stream;
      this.end();
      onEnd();
      return this.stream;
    };
    // The stream would close the descriptor at its end or at an error, while the keeper still lists it.
    this.stream.on('end', finish).destroy = finish;
  }

  start(): void {
    this.stream.on('data', (bytes: Buffer) => {
      const readsOn = bytes.length >= LONG_READ_BYTES && performance.now() > typingUntil;
      if (readsOn) this.readOn(bytes, FLOOD_BYTES, LONG_READ_BYTES);
      else if (!this.ended) this.deliver(bytes);
    });
  }

  /** Delivers the last output: libuv takes a short read after a hang-up for the end. */
  end(): void {
    this.readOn(NOTHING, DRAIN_BYTES, 1);
    this.setPaused(true);
    this.ended = true;
  }

  close(): void {
    if (this.stream.destroyed) return;
    this.ended = true;
    privateDescriptors.delete(this.descriptor);
    ReadStream.prototype.destroy.call(this.stream);
  }

  /** On macOS, libuv makes a descriptor blocking when it passes it to a child, and so for us too. */
  keepNonBlocking(): void {
    this.stream._handle?.setBlocking(false);
  }

  setPaused(paused: boolean): void {
    if (paused) this.stream._handle?.readStop();
    else if (!this.ended) this.stream._handle?.readStart();
  }

  /** Delivers what is waiting, paused or not. */
  poll(): void {
    this.readOn(NOTHING, FLOOD_BYTES, LONG_READ_BYTES);
  }

  /** Delivers `start` and what follows it, up to `limit` or a read of less than `least`. */
  private readOn(start: Buffer, limit: number, least: number): void {
    if (this.ended) return;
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
