import type { RelayEvent } from './wire';

/** Relay waits for a turn to end before it types. This only bounds the cost of an end that we missed. */
const PATIENCE_MS = 300_000;
/** For the events of a flush, which travel apart from its reply. */
const FLUSH_MS = 1000;
/** As many as Relay's own queue holds. */
const MAX_INJECTIONS = 256;
const ENDED = /^(delivery_(ack|verified|failed|dropped)|message_delivery_|dead_letter_)/;

/** The messages that Relay is about to type into one worker. Its list leaves out those of a flush. */
export class Injections {
  private readonly deadlines = new Map<string, NodeJS.Timeout>();

  constructor(private readonly changed: () => void) {}

  get any(): boolean {
    return this.deadlines.size > 0;
  }

  hear({ kind, delivery_id: id, reason }: RelayEvent): void {
    if (!id) return;
    if (ENDED.test(kind)) this.end(id);
    else if (kind === 'delivery_queued' && !reason?.includes('manual_flush'))
      this.begin(id, PATIENCE_MS);
  }

  flushed(): void {
    this.begin('', FLUSH_MS);
  }

  clear(): void {
    for (const id of this.deadlines.keys()) this.end(id);
  }

  private begin(id: string, ms: number): void {
    if (this.deadlines.has(id) || this.deadlines.size >= MAX_INJECTIONS) return;
    this.deadlines.set(
      id,
      setTimeout(() => this.end(id), ms),
    );
    this.changed();
  }

  private end(id: string): void {
    clearTimeout(this.deadlines.get(id));
    if (this.deadlines.delete(id)) this.changed();
  }
}
