import { AgentsError } from '../protocol/errors';
import { INPUT_OVERHEAD_BYTES, MAX_PENDING_INPUT_BYTES } from '../protocol/limits';

/** Input that waits for a program, in order, and counted against the one limit for it. */
export class PendingInput<T extends { readonly bytes: Uint8Array }> {
  private readonly items: T[] = [];
  private size = 0;

  get waiting(): readonly T[] {
    return this.items;
  }

  hasRoomFor(bytes: number): boolean {
    return this.size + bytes <= MAX_PENDING_INPUT_BYTES;
  }

  checkRoomFor(bytes: number): void {
    if (!this.hasRoomFor(bytes))
      throw new AgentsError('limit', 'the program is not reading its input');
  }

  /** Ask for room first, for the whole input: a paste is taken whole or not at all. */
  add(item: T): void {
    this.items.push(item);
    this.size += item.bytes.length + INPUT_OVERHEAD_BYTES;
  }

  /** Removes the oldest items: by default all. */
  take(count = Infinity): T[] {
    const taken = this.items.splice(0, count);
    for (const { bytes } of taken) this.size -= bytes.length + INPUT_OVERHEAD_BYTES;
    return taken;
  }
}
