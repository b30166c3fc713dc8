import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { log } from './log';

/** With the TUI's own frame clock, this keeps a visible pane within 100 ms. */
export const TICK_MS = 55;
/** Reading a hundred agents takes several milliseconds, which a key should not wait out. */
const READ_SLICE_MS = 0.5;

type Job = () => void;

/** In the order in which they run, so that what a tick reads it also sends. */
const due = { read: new Set<Job>(), send: new Set<Job>() };
let timer: NodeJS.Timeout | undefined;

/**
 * The one clock for output that nobody is waiting for. Waking up costs more than the work that a
 * line takes, so the broker wakes once for all its agents, and a client once for all its panes.
 */
export function onNextTick(phase: keyof typeof due, job: Job): void {
  due[phase].add(job);
  timer ??= setTimeout(() => void tick(), TICK_MS);
}

async function tick(): Promise<void> {
  timer = undefined;
  let sliceStart = performance.now();
  for (const job of take(due.read)) {
    run(job);
    if (performance.now() - sliceStart < READ_SLICE_MS) continue;
    await yieldToOthers();
    sliceStart = performance.now();
  }
  take(due.send).forEach(run);
}

function take(jobs: Set<Job>): Job[] {
  const taken = [...jobs];
  jobs.clear();
  return taken;
}

function run(job: Job): void {
  try {
    job();
  } catch (error) {
    log('output could not be passed on', error);
  }
}
