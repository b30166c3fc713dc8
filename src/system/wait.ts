// The ways to wait. Each has a deadline.
import type { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

/** The promise's result, or the error if it takes longer. The work itself goes on. */
export function withDeadline<T>(work: Promise<T>, ms: number, error: () => Error): Promise<T> {
  let timer: NodeJS.Timeout;
  const late = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(() => reject(error()), ms);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** Resolves when the work has ended, however it did, or after this long. The work itself goes on. */
export async function waitAtMost(work: Promise<unknown> | undefined, ms: number): Promise<void> {
  if (work) await withDeadline(work, ms, () => new Error('late')).catch(() => {});
}

export interface WaitOptions {
  /** What can change the answer: each emitter, followed by the names of its events. */
  on: [emitter: Pick<EventEmitter, 'on' | 'off'>, ...events: string[]][];
  withinMs: number;
  signal?: AbortSignal;
}

/**
 * Asks now and after each event, and gives the first answer that is not `undefined`. Gives
 * `undefined` at the deadline, or when the signal aborts.
 */
export function waitUntil<T>(
  ask: () => T | undefined,
  { on, withinMs, signal }: WaitOptions,
): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const listen = (method: 'on' | 'off') => {
      for (const [emitter, ...events] of on)
        for (const name of events) emitter[method](name, check);
    };
    const finish = (answer?: T) => {
      clearTimeout(timer);
      listen('off');
      signal?.removeEventListener('abort', giveUp);
      resolve(answer);
    };
    const giveUp = () => finish();
    const check = () => {
      try {
        const answer = ask();
        if (answer !== undefined || signal?.aborted) finish(answer);
      } catch (error) {
        // The waiter gets it, not whoever emitted the event.
        reject(error instanceof Error ? error : new Error(String(error)));
        finish();
      }
    };
    // A timer cannot wait longer than this, and would fire at once.
    const timer = setTimeout(giveUp, Math.min(withinMs, 2 ** 31 - 1));
    listen('on');
    signal?.addEventListener('abort', giveUp);
    check();
  });
}

/** For what nothing announces, such as the end of a process that is not our child. */
export async function pollUntil(
  isMet: () => boolean | Promise<boolean>,
  withinMs: number,
  everyMs = 20,
): Promise<boolean> {
  const deadline = performance.now() + withinMs;
  while (!(await isMet())) {
    if (performance.now() >= deadline) return false;
    await sleep(everyMs);
  }
  return true;
}
