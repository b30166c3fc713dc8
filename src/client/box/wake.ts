const TICK_MS = 1000;
/** A tick this late was not merely delayed by a busy machine. */
const SLEPT_MS = 5000;

/**
 * Calls back when the machine, or this process, has slept. Timers stand still in a sleep while
 * the wall clock goes on, and Node hears of it in no other way. Gives a function that stops it.
 */
export function onWake(woke: () => void): () => void {
  let last = Date.now();
  const timer = setInterval(() => {
    const slept = Date.now() - last > SLEPT_MS;
    last = Date.now();
    if (slept) woke();
  }, TICK_MS).unref();
  return () => clearInterval(timer);
}
