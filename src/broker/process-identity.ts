import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { codeOf } from '../protocol/errors';

/** A pid is reused, within one boot and across boots. These three together are not. */
export const ProcessIdentity = z.object({
  pid: z.int().min(1),
  startedAt: z.string(),
  boot: z.string(),
});
export type ProcessIdentity = z.infer<typeof ProcessIdentity>;

const LINUX = process.platform === 'linux';
let boot: string | undefined;

/** Nothing if the process has ended, even if nobody has collected it yet. Throws if unsure. */
export function identify(pid: number): ProcessIdentity | undefined {
  const startedAt = LINUX ? startFromProc(pid) : startFromPs(pid);
  if (!startedAt) return undefined;
  boot ??= LINUX
    ? readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()
    : ask('/usr/sbin/sysctl', ['-n', 'kern.bootsessionuuid']);
  return { pid, startedAt, boot };
}

export function isAlive(known: ProcessIdentity): boolean {
  const now = identify(known.pid);
  return now?.startedAt === known.startedAt && now.boot === known.boot;
}

function startFromProc(pid: number): string | undefined {
  try {
    // The name is in parentheses and may hold anything. The state follows it, and 19 fields on, the start.
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ESRCH') return undefined;
    throw error;
  }
}

function startFromPs(pid: number): string | undefined {
  try {
    return /^[^Z]\S*\s+(.+)$/.exec(
      ask('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)]),
    )?.[1];
  } catch (error) {
    if ((error as { status?: number }).status === 1) return undefined;
    throw error;
  }
}

/** The start time is printed as a date, which must not vary with the broker's locale or zone. */
function ask(program: string, args: string[]): string {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  return execFileSync(program, args, { env, encoding: 'utf8', timeout: 5000 }).trim();
}
