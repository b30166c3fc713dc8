import { readdirSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import { codeOf } from '../protocol/errors';
import { askProgramSync } from './child';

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
  const startedAt = describe(pid)?.startedAt;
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

export function isStopped(pid: number): boolean {
  return describe(pid)?.stopped ?? false;
}

export function groupOf(pid: number): number | undefined {
  return describe(pid)?.group;
}

/** The user's processes that were started with this `NAME=value`. It reads the whole process table. */
export function processesWith(variable: string): number[] {
  if (!LINUX) {
    const lines = ask('/bin/ps', ['-xEww', '-o', 'pid=', '-o', 'command=']).split('\n');
    return lines
      .filter((line) => `${line} `.includes(` ${variable} `))
      .map((line) => parseInt(line));
  }
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  return pids.filter((pid) => variablesOf(pid).includes(variable));
}

/** Each `NAME=value` that a process was started with. Empty if it has ended, and on macOS. */
export function variablesOf(pid: number): string[] {
  try {
    return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').filter(Boolean);
  } catch {
    return [];
  }
}

interface Running {
  group: number;
  startedAt: string;
  stopped: boolean;
}

const describe = LINUX ? describeFromProc : describeFromPs;

function describeFromProc(pid: number): Running | undefined {
  try {
    // The name is in parentheses and may hold anything. The fields count from the state, after it.
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const {
      0: state,
      2: group,
      19: startedAt = '',
    } = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state === 'Z' ? undefined : { group: Number(group), startedAt, stopped: state === 'T' };
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ESRCH') return undefined;
    throw error;
  }
}

export function describeFromPs(pid: number): Running | undefined {
  const line = ask('/bin/ps', ['-o', 'state=', '-o', 'pgid=', '-o', 'lstart=', '-p', String(pid)]);
  const [, group, startedAt] = /^[^Z]\S*\s+(\d+)\s+(.+)$/.exec(line) ?? [];
  return startedAt ? { group: Number(group), startedAt, stopped: line.startsWith('T') } : undefined;
}

/** The start time is printed as a date, which must not vary with the broker's locale or zone. */
function ask(program: string, args: string[]): string {
  return askProgramSync(program, args, { LC_ALL: 'C', TZ: 'UTC' }).trim();
}
