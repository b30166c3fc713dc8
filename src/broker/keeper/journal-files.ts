// An agent's journal on the disk: a checkpoint, and then an entry for all that has happened since.
//
// There are two files. Each checkpoint goes into the one that is not in use, so one is always whole.
// They are overwritten in place, never cut short and grown again: a flood then dirties the same few
// pages of the cache over and over, and the disk sees them only when the system writes them back.
import {
  constants,
  fdatasync,
  fstatSync,
  ftruncateSync,
  openSync,
  readSync,
  writevSync,
} from 'node:fs';
import { crc32 } from 'node:zlib';
import { closePrivate, privateDescriptors } from '../../system/child';

/** A file starts with this, and with the generation of its checkpoint, as a double. */
const MAGIC = Buffer.from('agents1\n');
const HEADER_BYTES = MAGIC.length + 8;
/** An entry starts with its length, its checksum and its type. */
const ENTRY_HEAD_BYTES = 9;
/** A checkpoint below this holds little but the screen, which is also saved by itself. */
const SMALL_BYTES = 16_384;

export interface Entry<Bytes = Buffer> {
  type: number;
  bytes: Bytes;
}

export class JournalFiles {
  /** The length of the latest checkpoint, and of all that follows it. */
  checkpointBytes = 0;
  tailBytes = 0;
  private current = 0;
  private generation = 0;
  private closed = false;
  private syncs = 0;

  constructor(readonly descriptors: number[]) {}

  static open(paths: string[]): JournalFiles {
    const files = new JournalFiles([]);
    try {
      for (const path of paths) {
        const descriptor = openSync(path, constants.O_RDWR | constants.O_CREAT, 0o600);
        files.descriptors.push(descriptor);
        privateDescriptors.add(descriptor);
      }
      return files;
    } catch (error) {
      files.close();
      throw error;
    }
  }

  /** Whether they are still in their folder. */
  get named(): boolean {
    return this.descriptors.every((descriptor) => fstatSync(descriptor).nlink > 0);
  }

  /**
   * The newest checkpoint that is whole, and what follows it, up to any entry that is torn. A
   * checkpoint is its first `least` entries. `append` goes on from there.
   */
  read(least: number): Entry[] {
    const files = this.descriptors.map((descriptor, index) => ({
      index,
      generation: generationOf(descriptor),
    }));
    for (const { index, generation } of files.sort((a, b) => b.generation - a.generation)) {
      this.generation ||= generation;
      const descriptor = this.descriptorAt(index);
      const entries = generation ? parse(readFrom(descriptor, HEADER_BYTES), generation) : [];
      if (entries.length < least) continue;
      [this.current, this.generation] = [index, generation];
      this.checkpointBytes = lengthOf(entries.slice(0, least));
      this.tailBytes = lengthOf(entries.slice(least));
      return entries;
    }
    return [];
  }

  checkpoint(entries: Entry<Uint8Array[]>[]): void {
    const next = 1 - this.current;
    // Checksums start from it, so that what an earlier generation left further on never passes.
    const generation = Math.max(this.generation + 1, Date.now());
    const pieces = entries.flatMap((entry) => encode(entry, generation));
    const length = write(this.descriptorAt(next), pieces, HEADER_BYTES);
    const number = Buffer.allocUnsafe(8);
    number.writeDoubleLE(generation);
    // Last, so that a checkpoint that is cut short is never read.
    write(this.descriptorAt(next), [MAGIC, number], 0);
    [this.current, this.generation] = [next, generation];
    [this.checkpointBytes, this.tailBytes] = [length, 0];
  }

  append(type: number, bytes: Uint8Array): void {
    const pieces = encode({ type, bytes: [bytes] }, this.generation);
    this.tailBytes += write(this.descriptorAt(this.current), pieces, this.end);
  }

  /** Drops what earlier generations left, once this one would outlast a power cut. It never rejects. */
  async tidy(): Promise<void> {
    const { generation } = this;
    const descriptor = this.descriptorAt(this.current);
    this.syncs++;
    const isWorthASync = this.checkpointBytes > SMALL_BYTES;
    const failure =
      isWorthASync && (await new Promise((resolve) => fdatasync(descriptor, resolve)));
    try {
      if (failure || generation !== this.generation) return;
      ftruncateSync(descriptor, this.end);
      ftruncateSync(this.descriptorAt(1 - this.current), 0);
    } catch {
      // They are only longer than they need be.
    } finally {
      if (--this.syncs === 0 && this.closed) this.close();
    }
  }

  /** A journal with a gap would show a screen that is no longer true. */
  discard(): void {
    this.generation++;
    this.checkpointBytes = this.tailBytes = 0;
    try {
      for (const descriptor of this.descriptors) ftruncateSync(descriptor, 0);
    } catch {
      // The disk takes no change at all.
    }
  }

  close(): void {
    this.closed = true;
    if (this.syncs === 0) this.descriptors.splice(0).forEach(closePrivate);
  }

  private get end(): number {
    return HEADER_BYTES + this.checkpointBytes + this.tailBytes;
  }

  private descriptorAt(index: number): number {
    const descriptor = this.descriptors[index];
    if (descriptor === undefined) throw new Error('the journal has no files');
    return descriptor;
  }
}

const seedOf = (generation: number, type: number) => (generation * 8 + type) % 2 ** 32;

const lengthOf = (entries: Entry[]) =>
  entries.reduce((sum, { bytes }) => sum + ENTRY_HEAD_BYTES + bytes.length, 0);

function encode({ type, bytes }: Entry<Uint8Array[]>, generation: number): Uint8Array[] {
  const pieces = bytes.filter(({ length }) => length > 0);
  const head = Buffer.allocUnsafe(ENTRY_HEAD_BYTES);
  head.writeUInt32LE(pieces.reduce((sum, { length }) => sum + length, 0));
  head.writeUInt32LE(
    pieces.reduce((sum, piece) => crc32(piece, sum), seedOf(generation, type)),
    4,
  );
  head[8] = type;
  return [head, ...pieces];
}

function parse(content: Buffer, generation: number): Entry[] {
  const entries: Entry[] = [];
  for (let at = 0; at + ENTRY_HEAD_BYTES <= content.length;) {
    const [sum, type] = [content.readUInt32LE(at + 4), content.readUInt8(at + 8)];
    const start = at + ENTRY_HEAD_BYTES;
    at = start + content.readUInt32LE(at);
    const bytes = content.subarray(start, at);
    if (at > content.length || bytes.length === 0) break;
    if (crc32(bytes, seedOf(generation, type)) !== sum) break;
    entries.push({ type, bytes });
  }
  return entries;
}

/** Zero for a file that is empty, or not one of ours. */
function generationOf(descriptor: number): number {
  const header = Buffer.alloc(HEADER_BYTES);
  readSync(descriptor, header, 0, HEADER_BYTES, 0);
  const generation = header.readDoubleLE(MAGIC.length);
  const isOurs = header.subarray(0, MAGIC.length).equals(MAGIC);
  return isOurs && generation > 0 && Number.isSafeInteger(generation * 8) ? generation : 0;
}

function readFrom(descriptor: number, position: number): Buffer {
  const content = Buffer.allocUnsafeSlow(Math.max(fstatSync(descriptor).size - position, 0));
  return content.subarray(0, readSync(descriptor, content, 0, content.length, position));
}

function write(descriptor: number, pieces: Uint8Array[], position: number): number {
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  if (writevSync(descriptor, pieces, position) < length) throw new Error('the disk is full');
  return length;
}
