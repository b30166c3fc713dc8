import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import type { ZodType } from 'zod';

const PING_INTERVAL_MS = 4000;
/** Counted in ticks, not by the clock, so that a stall or sleep of our own is not the peer's fault. */
const MAX_SILENT_TICKS = 2;

const ticks = new Set<() => void>();
/** One timer for every socket, so that an idle process wakes once. */
let timer: NodeJS.Timeout | undefined;

/**
 * Pings a socket, and ends it once its peer has gone silent. Any byte on the stream underneath is
 * a sign of life, since a pong can be stuck behind a long paste. `patienceMs` can allow a longer silence.
 */
export function keepAlive(
  socket: WebSocket,
  stream: Duplex,
  patienceMs?: () => number | undefined,
): void {
  let silentTicks = -1;
  stream.on('data', () => (silentTicks = -1));
  const tick = () => {
    const limit = Math.max(MAX_SILENT_TICKS, (patienceMs?.() ?? 0) / PING_INTERVAL_MS);
    // We cannot hear a peer that we are not reading.
    if (socket.isPaused) silentTicks = -1;
    if (++silentTicks >= limit) socket.terminate();
    else socket.ping();
  };
  ticks.add(tick);
  timer ??= setInterval(() => ticks.forEach((each) => each()), PING_INTERVAL_MS).unref();
  socket.once('close', () => {
    ticks.delete(tick);
    if (ticks.size > 0) return;
    clearInterval(timer);
    timer = undefined;
  });
}

/** A text frame that fits the schema. Anything else, such as a later release's frame, is nothing. */
export function parseFrame<T>(schema: ZodType<T>, data: Buffer): T | undefined {
  try {
    return schema.safeParse(JSON.parse(data.toString())).data;
  } catch {
    return undefined;
  }
}
