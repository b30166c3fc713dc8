/** Asks for a status report, which a terminal gives only after drawing all that came before. */
const PROBE = '\x1b[5n';
export const PROBE_REPLY = '\x1b[0n';

/** A probe costs four bytes, so echoes go without and large frames each carry one. */
const PROBE_EVERY_BYTES = 2048;
/** What a 1 Mbit/s link carries in an eighth of a second. */
const WINDOW_BYTES = 16_384;

/**
 * Counts the bytes that the terminal has not drawn yet. SSH and TCP would take megabytes before
 * a write blocked, and every frame in those buffers would be a stale one ahead of the next echo.
 */
export class Pacer {
  /** A terminal that has never answered is paced by its writes alone. */
  answers = false;
  private sent = 0;
  private drawn = 0;
  /** For each unanswered probe, how much had been sent before it. */
  private probes: number[] = [];

  /** Gives what to append to a write of this many bytes. */
  sending(bytes: number, always = false): string {
    this.sent += bytes;
    const due = this.answers && this.sent - (this.probes.at(-1) ?? this.drawn) >= PROBE_EVERY_BYTES;
    if (!due && !always) return '';
    this.probes.push(this.sent);
    return PROBE;
  }

  answered(): void {
    this.answers = true;
    this.drawn = this.probes.shift() ?? this.drawn;
  }

  /** Stops waiting for answers that may have been lost. */
  forget(): void {
    this.probes = [];
    this.drawn = this.sent;
  }

  get waiting(): boolean {
    return this.probes.length > 0;
  }

  /** An echo may go into a reserve that other frames leave free. */
  hasRoom(echo: boolean): boolean {
    return !this.answers || this.sent - this.drawn < WINDOW_BYTES * (echo ? 4 : 1);
  }
}
