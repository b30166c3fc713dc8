import { log } from './log';

/** With the TUI's own frame clock, this keeps a visible pane within 100 ms. */
export const TICK_MS = 40;

const due = new Set<() => void>();
let timer: NodeJS.Timeout | undefined;

/**
 * The one clock for output that nobody is waiting for. Work that is done together costs a fraction
 * of the same work done at scattered times, and a client with nine panes wakes once. What a job
 * asks for joins the tick that is running.
 */
export function onNextTick(job: () => void): void {
  due.add(job);
  timer ??= setTimeout(tick, TICK_MS);
}

function tick(): void {
  for (const job of due) {
    due.delete(job);
    try {
      job();
    } catch (error) {
      log('output could not be passed on', error);
    }
  }
  timer = undefined;
}
