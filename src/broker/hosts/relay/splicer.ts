import { KIB, MIB } from '../../../protocol/limits';
import { WholeSequences } from '../../../terminal/whole-sequences';
import type { OutputChunk } from './wire';

/** Relay's offset counts the start of a character that it holds back for the next chunk. */
const MAX_HELD_BYTES = 3;
/** Enough to reach back to the start of the escape sequence that a snapshot cuts. */
const LEAD_BYTES = 4 * KIB;
/** More than this while one snapshot is fetched is a flood, which takes another anyway. */
const MAX_KEPT_BYTES = 4 * MIB;

const NOTHING = Buffer.alloc(0);

/** Places a worker's chunks by their offsets, to find what is missing and to join them to snapshots. Pure. */
export class Splicer {
  /** While a snapshot is fetched, the chunks that may overtake it are kept. */
  expectsSnapshot = false;
  /** The latest chunks without a hole. They end at the offset `end`. */
  private chunks: Buffer[] = [];
  private kept = 0;
  private end = 0;
  /** The last offset was ahead of its chunk, which only a character in two halves explains. */
  private owesCharacter = false;
  /** The offset of a snapshot that the chunks have not passed yet. */
  private cut?: number;

  /** The offset up to which the screen has been given the output. */
  get position(): number {
    return this.cut ?? this.end;
  }

  /** Gives the bytes to draw, or `gap` if some are missing before them. */
  push({ chunk, offset }: OutputChunk): Buffer | 'gap' {
    const bytes = Buffer.from(chunk);
    if (bytes.length === 0) return NOTHING;
    const claimed = offset ?? this.end + bytes.length;
    // Below zero where invalid bytes have grown into U+FFFD.
    const ahead = claimed - this.end - bytes.length;
    const gap = ahead > MAX_HELD_BYTES || (this.owesCharacter && chunk.charCodeAt(0) < 0x80);
    if (gap) [this.chunks, this.kept] = [[], 0];
    this.forget();
    this.chunks.push(bytes);
    this.kept += bytes.length;
    this.end = gap ? claimed : Math.min(claimed, this.end + bytes.length);
    this.owesCharacter = this.end < claimed;
    if (this.cut !== undefined) return this.end > this.cut ? this.splice(this.cut) : NOTHING;
    return gap ? 'gap' : bytes;
  }

  /**
   * Gives what must be drawn after a snapshot with this offset. That starts with the character or
   * escape sequence that the offset falls into, of which the snapshot shows nothing.
   */
  splice(offset: number): Buffer | 'gap' {
    this.cut = offset > this.end ? offset : undefined;
    if (this.cut !== undefined) return NOTHING;
    const at = offset - (this.end - this.kept);
    // The first chunk after a hole is placed by its offset, which can be ahead of it.
    if (at < -MAX_HELD_BYTES) return 'gap';
    const bytes = Buffer.concat(this.chunks);
    return bytes.subarray(new WholeSequences().take(bytes.subarray(0, Math.max(at, 0))).length);
  }

  private forget(): void {
    const limit = this.expectsSnapshot ? MAX_KEPT_BYTES : LEAD_BYTES;
    let count = 0;
    for (const { length } of this.chunks) {
      if (this.kept - length < limit) break;
      this.kept -= length;
      count++;
    }
    this.chunks.splice(0, count);
  }
}
