// What the system knows about a terminal: who has it in the foreground, and how it takes input.
import { readlinkSync } from 'node:fs';
import { readlink } from 'node:fs/promises';
import type { TerminalFlags } from '../../kinds/read/reading';
import { askProgram } from '../../system/child';
import { procFile } from '../../system/proc-file';

const LINUX = process.platform === 'linux';
/** An agent sits under a few launchers at most. A build in the foreground may have hundreds of jobs. */
const MAX_GROUP_SIZE = 12;

export interface Process {
  pid: number;
  argv: string[];
}

/** A terminal's device, and the process that it was opened for. */
export interface Terminal {
  pid: number;
  tty: string;
}

function ask(tool: string, args: string[]): Promise<string> {
  const env = {
    PATH: `/bin:/usr/bin:/usr/sbin:${process.env.PATH}`,
    // Otherwise the `ps` of macOS escapes every character outside ASCII.
    LC_CTYPE: LINUX ? 'C.UTF-8' : 'UTF-8',
  };
  return askProgram(tool, args, { env });
}

function groupsOf(pid: number): { own: number; foreground: number } {
  // The name is in parentheses and may hold anything.
  const stat = procFile(pid, 'stat');
  const [, , own, , , foreground] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { own: Number(own), foreground: Number(foreground) };
}

function childrenOf(pid: number): number[] {
  return procFile(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);
}

/** A program's helpers share its group, but read a pipe. */
function inputOf(pid: number): string {
  try {
    return readlinkSync(`/proc/${pid}/fd/0`);
  } catch {
    return '';
  }
}

function groupFromProc(root: number, tty: string): Process[] {
  const leader = groupsOf(root).foreground;
  const pids = leader > 0 ? [leader] : [];
  for (const pid of pids) {
    const room = MAX_GROUP_SIZE - pids.length;
    pids.push(
      ...childrenOf(pid)
        .slice(0, room)
        .filter((child) => groupsOf(child).own === leader && inputOf(child) === tty),
    );
  }
  return pids.map((pid) => ({
    pid,
    argv: procFile(pid, 'cmdline').replace(/\0+$/, '').split('\0'),
  }));
}

/** `ps` joins the arguments with spaces, so one that holds a space comes back as two. */
export async function groupFromPs(tty: string): Promise<Process[]> {
  const listing = await ask('ps', [
    '-ww',
    '-t',
    tty.replace('/dev/', ''),
    '-o',
    'pid=,pgid=,tpgid=,args=',
  ]);
  return listing
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, own, foreground]) => own !== undefined && own === foreground)
    .sort(([a, leader], [b]) => Number(b === leader) - Number(a === leader))
    .slice(0, MAX_GROUP_SIZE)
    .map(([pid, , , ...argv]) => ({ pid: Number(pid), argv }));
}

/** The foreground process group of the terminal that `root` controls, its leader first. */
export async function foregroundGroup(root: number, tty: string): Promise<Process[]> {
  return LINUX ? groupFromProc(root, tty) : groupFromPs(tty);
}

/** The terminal that a process has opened for a child, as `script` does, and that child. */
export async function innerTerminal(parent: number, outer: string): Promise<Terminal | undefined> {
  const children = await (LINUX ? childrenFromProc(parent) : childrenFromPs(parent));
  return children.find(({ tty }) => /^\/dev\/(pts\/|ttys)\d+$/.test(tty) && tty !== outer);
}

function childrenFromProc(parent: number): Terminal[] {
  return childrenOf(parent)
    .slice(0, MAX_GROUP_SIZE)
    .map((pid) => ({ pid, tty: inputOf(pid) }));
}

async function childrenFromPs(parent: number): Promise<Terminal[]> {
  return (await ask('ps', ['-x', '-o', 'pid=,ppid=,tty=']))
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, ppid]) => Number(ppid) === parent)
    .map(([pid, , tty]) => ({ pid: Number(pid), tty: `/dev/${tty}` }));
}

/** Node has no binding for `tcgetattr`, so this costs a subprocess. */
export async function terminalFlags(tty: string): Promise<TerminalFlags> {
  const settings = (await ask('stty', [LINUX ? '-F' : '-f', tty, '-a'])).split(/\s+/);
  return { canonical: settings.includes('icanon'), echo: settings.includes('echo') };
}

export async function workingFolder(pid: number): Promise<string | undefined> {
  if (LINUX) return readlink(`/proc/${pid}/cwd`);
  const fields = await ask('lsof', ['-a', '-p', String(pid), '-d', 'cwd', '-F', 'n0']);
  return /(?:^|\0)n([^\0]+)/.exec(fields)?.[1];
}
