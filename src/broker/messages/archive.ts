import { MIB } from '../../protocol/limits';
import type { MessageStatus } from '../../protocol/message';
import type { Message } from './message';

/** Enough to look back on, and little enough to load at once. */
const MAX_KEPT = 250;
const MAX_KEPT_CHARACTERS = 8 * MIB;
/** A sender that has lost its link asks again for minutes, and must not be taken for a new one. */
const MAX_REMEMBERED = 20_000;

const sizeOf = ({ text, setAside }: Message) => text.length + (setAside?.length ?? 0);

/** Messages that have left their queues. The oldest are pruned, and only their outcome is kept. */
export class Archive {
  readonly kept = new Map<string, Message>();
  private readonly pruned = new Map<string, MessageStatus>();
  private characters = 0;

  /** Gives the ids of the messages that made room. */
  add(message: Message): string[] {
    this.kept.set(message.id, message);
    this.characters += sizeOf(message);
    const dropped: string[] = [];
    while (this.kept.size > MAX_KEPT || this.characters > MAX_KEPT_CHARACTERS) {
      const older = [...this.kept.values()].slice(0, -1);
      // An unconfirmed message still needs a person, so it goes last.
      const oldest = older.find(({ state }) => state !== 'unconfirmed') ?? older[0];
      if (!oldest) break;
      const { id, state, reason } = oldest;
      this.remove(oldest);
      this.pruned.set(id, { id, state, reason });
      dropped.push(id);
    }
    for (const id of this.pruned.keys()) {
      if (this.pruned.size <= MAX_REMEMBERED) break;
      this.pruned.delete(id);
    }
    return dropped;
  }

  remove(message: Message): void {
    if (this.kept.delete(message.id)) this.characters -= sizeOf(message);
  }

  outcomeOfPruned(id: string): MessageStatus | undefined {
    return this.pruned.get(id);
  }
}
