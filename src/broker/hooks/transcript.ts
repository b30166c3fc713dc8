import { closeSync, openSync, readSync, statSync, watch, type FSWatcher } from 'node:fs';
import { setImmediate as otherWork } from 'node:timers/promises';
import { KIB } from '../../protocol/limits';
import { MAX_HOOK_EVENT_BYTES } from '../../protocol/turns';

const NEWLINE = 0x0a;
const PIECE_BYTES = 128 * KIB;

/** Not through the thread pool, where a turn's stop would wait behind every save to a slow disk. */
async function* piecesOf(path: string, start: number): AsyncGenerator<Buffer> {
  const descriptor = openSync(path, 'r');
  try {
    for (let position = start; ; position += PIECE_BYTES) {
      const piece = Buffer.allocUnsafe(PIECE_BYTES);
      const length = readSync(descriptor, piece, { position });
      yield piece.subarray(0, length);
      if (length < PIECE_BYTES) return;
      await otherWork();
    }
  } finally {
    closeSync(descriptor);
  }
}

/** A file of lines that an agent appends to. It need not exist yet. */
export class Transcript {
  /** Just after the last whole line that was read. */
  private offset = 0;
  private inode?: number;
  private watcher?: FSWatcher;
  private isClosed = false;

  constructor(
    readonly path: string,
    private readonly onChange: () => void,
  ) {}

  /** The lines that have come since the last call. Reading in pieces keeps a long file from stalling us. */
  async *newLines(): AsyncGenerator<string> {
    const file = statSync(this.path, { throwIfNoEntry: false });
    if (this.isClosed || !file) return;
    // Copilot writes the file anew when a prompt is taken back.
    if (file.ino !== this.inode || file.size < this.offset) {
      this.watcher?.close();
      [this.watcher, this.inode, this.offset] = [undefined, file.ino, 0];
    }
    this.watcher ??= this.watch();
    let pieces: Buffer[] = [];
    let length = 0;
    for await (let rest of piecesOf(this.path, this.offset)) {
      for (let end; (end = rest.indexOf(NEWLINE)) >= 0; rest = rest.subarray(end + 1)) {
        this.offset += length + end + 1;
        if (length <= MAX_HOOK_EVENT_BYTES)
          yield Buffer.concat([...pieces, rest.subarray(0, end)]).toString();
        [pieces, length] = [[], 0];
      }
      length += rest.length;
      if (length <= MAX_HOOK_EVENT_BYTES) pieces.push(rest);
    }
  }

  close(): void {
    this.isClosed = true;
    this.watcher?.close();
  }

  /** When the system has no watch to spare, the file is still read at each of the agent's events. */
  private watch(): FSWatcher | undefined {
    try {
      return watch(this.path, this.onChange).on('error', () => {});
    } catch {
      return undefined;
    }
  }
}
