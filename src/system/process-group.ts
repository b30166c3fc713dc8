import { pollUntil } from './wait';

/** How long a program may take to save its work after the hang-up. */
const HANG_UP_GRACE_MS = 2000;

/** Hangs up on the groups, and kills whatever is left of them after a deadline. */
export async function endProcessGroups(ids: number[]): Promise<void> {
  // A stopped process acts on a signal only once it runs again.
  let left = ids.filter((id) => signalGroup(id, 'SIGHUP') && signalGroup(id, 'SIGCONT'));
  await pollUntil(
    () => (left = left.filter((id) => signalGroup(id, 0))).length === 0,
    HANG_UP_GRACE_MS,
  );
  for (const id of left) signalGroup(id, 'SIGKILL');
}

/** False if the group is empty, or not ours to signal. */
export function signalGroup(id: number, signal: NodeJS.Signals | 0): boolean {
  try {
    // The groups 0 and 1 would mean our own, and everybody's.
    return id > 1 && process.kill(-id, signal);
  } catch {
    return false;
  }
}
