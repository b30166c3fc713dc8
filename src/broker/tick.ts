import { log } from './log';

/** With the TUI's own frame clock, this keeps a visible pane within 100 ms. */
export const TICK_MS = 40;

/** In the order in which they run, so that what a tick reads it also sends. */
const due = { read: new Set<() => void>(), send: new Set<() => void>() };
let timer: NodeJS.Timeout | undefined;

/**
 * The one clock for output that nobody is waiting for. Waking up costs more than the work that a
 * line takes, so the broker wakes once for all its agents, and a client once for all its panes.
 */
export function onNextTick(phase: keyof typeof due, job: () => void): void {
  due[phase].add(job);
  timer ??= setTimeout(tick, TICK_MS);
}

function tick(): void {
  timer = undefined;
  for (const phase of Object.values(due)) {
    const jobs = [...phase];
    phase.clear();
    for (const job of jobs) {
      try {
        job();
      } catch (error) {
        log('output could not be passed on', error);
      }
    }
  }
}
