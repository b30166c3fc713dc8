import type { Http2Session } from 'node:http2';

const PING_INTERVAL_MS = 2000;
/**
 * A dead link is given up after 6 to 8 s. Both ends do so, so that keys which a frozen link held
 * cannot arrive long after the person was told that they were lost.
 */
const MAX_SILENT_TICKS = 3;
/** The share of a new sample. TCP takes an eighth, but it has one for every packet. */
const SMOOTHING = 1 / 4;

/**
 * Pings the peer until the session closes, and calls `dead` once it has gone silent. Any byte is a
 * sign of life, and time is counted in ticks, so that a stall of our own is not the peer's fault.
 */
export class Liveness {
  roundTripMs?: number;
  private silentTicks = 0;
  private heard = 0;
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly session: Http2Session,
    private readonly input: { bytesRead: number },
    dead: () => void,
  ) {
    this.timer = setInterval(() => {
      this.silentTicks = input.bytesRead > this.heard ? 0 : this.silentTicks + 1;
      this.heard = input.bytesRead;
      if (this.silentTicks >= MAX_SILENT_TICKS) dead();
      else this.ping();
    }, PING_INTERVAL_MS).unref();
    session.once('close', () => clearInterval(this.timer));
    session.once('connect', () => this.ping());
  }

  /** Gives the peer one interval to prove that it is still there. */
  doubt(): void {
    this.silentTicks = MAX_SILENT_TICKS - 1;
    this.heard = this.input.bytesRead;
    this.timer.refresh();
    this.ping();
  }

  private ping(): void {
    if (this.session.destroyed) return;
    this.session.ping((error, sample) => {
      const smoothed = this.roundTripMs ?? sample;
      if (!error) this.roundTripMs = smoothed + SMOOTHING * (sample - smoothed);
    });
  }
}
