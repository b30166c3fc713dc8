import type { Status } from './agent';

/** Whether a process is there to type into. */
export function isRunning(status: Status): boolean {
  return status !== 'exited' && status !== 'gone' && status !== 'unreachable';
}
