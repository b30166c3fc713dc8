import { MIB } from '../protocol/limits';

/** Far more than a program asks for before it reads. The answers to one that never does are dropped. */
const MAX_WAITING_CHARACTERS = MIB;

/** Writes the screen's answers to a program's queries, with one write under way however many it asks. */
export class ReplyWriter {
  private waiting = '';
  private writing = false;

  constructor(private readonly write: (bytes: Uint8Array) => Promise<void>) {}

  add(reply: string): void {
    if (this.waiting.length < MAX_WAITING_CHARACTERS) this.waiting += reply;
    if (!this.writing) void this.flush();
  }

  private async flush(): Promise<void> {
    this.writing = true;
    while (this.waiting) {
      const bytes = Buffer.from(this.waiting);
      this.waiting = '';
      await this.write(bytes).catch(() => {});
    }
    this.writing = false;
  }
}
