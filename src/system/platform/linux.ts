// Linux says nearly everything in /proc.
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { codeOf } from '../../protocol/errors';
import { KIB } from '../../protocol/limits';
import { flagsFromStty, MAX_GROUP_SIZE, type Measured, type Platform } from './platform';

const TICK_MS = 10;
/** Between so many reads, the panes get their turn. */
const READS_AT_ONCE = 100;
/** Places in `stat`, counted from the state. */
const [STATE, PARENT, GROUP, SESSION, FOREGROUND, CPU_TIMES, STARTED_AT] = [0, 1, 2, 3, 5, 11, 19];

/** One of the files about a process. Empty if the process has ended, and where there is no /proc. */
export function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** The name comes before them, in parentheses, and may hold anything. */
const fieldsOf = (stat: string) => stat.slice(stat.lastIndexOf(')') + 2).split(' ');
const field = (pid: number, place: number) => Number(fieldsOf(procFile(pid, 'stat'))[place]);
const allPids = () => readdirSync('/proc').map(Number).filter(Boolean);
const variablesOf = (pid: number) => procFile(pid, 'environ').split('\0').filter(Boolean);

function childrenOf(pid: number): number[] {
  return procFile(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);
}

function targetOf(pid: number, descriptor: string): string {
  try {
    return readlinkSync(`/proc/${pid}/fd/${descriptor}`);
  } catch {
    return '';
  }
}

/** A program's helpers share its group, but read a pipe. */
const inputOf = (pid: number) => targetOf(pid, '0');

function openFiles(pid: number): string[] {
  try {
    return readdirSync(`/proc/${pid}/fd`).map((descriptor) => targetOf(pid, descriptor));
  } catch {
    return [];
  }
}

export const linux: Platform = {
  looksAreCostly: false,
  watchesWholeTree: false,
  outputBytes: 64 * KIB,
  lineBytes: 4095,
  newSession: ['setsid'],

  bootId: () => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim(),

  describe(pid) {
    try {
      const fields = fieldsOf(readFileSync(`/proc/${pid}/stat`, 'utf8'));
      const { [STATE]: state, [GROUP]: group, [STARTED_AT]: startedAt = '' } = fields;
      return state === 'Z'
        ? undefined
        : { group: Number(group), startedAt, stopped: state === 'T' };
    } catch (error) {
      if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ESRCH') return undefined;
      throw error;
    }
  },

  processesWith: (variable) => allPids().filter((pid) => variablesOf(pid).includes(variable)),
  variablesOf,

  async allProcesses() {
    const all: Measured[] = [];
    for (const pid of allPids()) {
      const stat = procFile(pid, 'stat');
      if (!stat) continue;
      const fields = fieldsOf(stat).map(Number);
      const { [PARENT]: parent = 0, [SESSION]: session = 0 } = fields;
      const ticks = fields.slice(CPU_TIMES, CPU_TIMES + 4).reduce((sum, each) => sum + each, 0);
      const memoryBytes = () =>
        KIB * Number(/^VmRSS:\s*(\d+)/m.exec(procFile(pid, 'status'))?.[1] ?? 0);
      all.push({ pid, parent, session, cpuMs: TICK_MS * ticks, memoryBytes });
      if (all.length % READS_AT_ONCE === 0) await yieldToOthers();
    }
    return all;
  },

  workingFolder: (pid) => readlink(`/proc/${pid}/cwd`),
  openFiles,

  isAcceptedBy(pids, { server, client }) {
    const end = (port: number) => `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`;
    const tables = ['/proc/net/tcp', '/proc/net/tcp6'].filter((file) => existsSync(file));
    const inode = tables
      .flatMap((file) => readFileSync(file, 'utf8').split('\n'))
      .map((row) => row.trim().split(/\s+/))
      .find(
        ([, local, remote]) => local?.endsWith(end(server)) && remote?.endsWith(end(client)),
      )?.[9];
    return Promise.resolve(pids.some((pid) => openFiles(pid).includes(`socket:[${inode}]`)));
  },

  programListeningAt(path, name) {
    const rows = readFileSync('/proc/net/unix', 'utf8')
      .split('\n')
      .filter((row) => row.endsWith(` ${path}`));
    const sockets = rows.map((row) => `socket:[${row.split(/\s+/)[6]}]`);
    const listens = (pid: number) =>
      name.test(procFile(pid, 'comm')) &&
      statSync(`/proc/${pid}`, { throwIfNoEntry: false })?.uid === process.getuid?.() &&
      openFiles(pid).some((each) => sockets.includes(each));
    const pid = sockets.length > 0 && allPids().find(listens);
    return pid ? `/proc/${pid}/exe` : undefined;
  },

  foregroundGroup({ pid: root, tty }) {
    const leader = field(root, FOREGROUND);
    const pids = leader > 0 ? [leader] : [];
    for (const pid of pids) {
      const children = childrenOf(pid).slice(0, MAX_GROUP_SIZE - pids.length);
      pids.push(
        ...children.filter((child) => field(child, GROUP) === leader && inputOf(child) === tty),
      );
    }
    const argvOf = (pid: number) => procFile(pid, 'cmdline').replace(/\0+$/, '').split('\0');
    return Promise.resolve(pids.map((pid) => ({ pid, argv: argvOf(pid) })));
  },

  childTerminals(parent) {
    const children = childrenOf(parent).slice(0, MAX_GROUP_SIZE);
    return Promise.resolve(children.map((pid) => ({ pid, tty: inputOf(pid) })));
  },

  terminalFlags: (tty) => flagsFromStty('-F', tty),
  sessionWarning: () => undefined,
};
