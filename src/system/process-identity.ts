import * as z from 'zod';
import { codeOf } from '../protocol/errors';
import { platform } from './platform';

/** A pid is reused, within one boot and across boots. These three together are not. */
export const ProcessIdentity = z.object({
  pid: z.int().min(1),
  startedAt: z.string(),
  boot: z.string(),
});
export type ProcessIdentity = z.infer<typeof ProcessIdentity>;

let boot: string | undefined;
let own: ProcessIdentity | undefined;

/** Nothing if the process has ended, even if nobody has collected it yet. Throws if unsure. */
export function identify(pid: number): ProcessIdentity | undefined {
  if (pid === own?.pid) return own;
  const startedAt = exists(pid) && platform.describe(pid)?.startedAt;
  if (!startedAt) return undefined;
  const identity = { pid, startedAt, boot: (boot ??= platform.bootId()) };
  if (pid === process.pid) own = identity;
  return identity;
}

export function isAlive(known: ProcessIdentity): boolean {
  const now = identify(known.pid);
  return now?.startedAt === known.startedAt && now.boot === known.boot;
}

/** Whether any process has that pid. It never costs a subprocess. */
export function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

export function isStopped(pid: number): boolean {
  return platform.describe(pid)?.stopped ?? false;
}

export function groupOf(pid: number): number | undefined {
  return platform.describe(pid)?.group;
}

/** The user's processes that were started with this `NAME=value`. It reads the whole process table. */
export function processesWith(variable: string): number[] {
  return platform.processesWith(variable);
}
