// How much CPU and memory a process uses together with all that it has started.
import { readdirSync } from 'node:fs';
import { setImmediate as breathe, setTimeout as sleep } from 'node:timers/promises';
import { askProgram } from './child';
import { procFile } from './proc-file';

const LINUX = process.platform === 'linux';
/** CPU time is counted in steps of 10 ms, so a shorter span would say little. */
const SPAN_MS = 400;
const TICK_MS = 10;
/** Between so many reads, the panes get their turn. */
const READS_AT_ONCE = 100;

export interface Resources {
  /** 100 is one whole core. */
  cpuPercent: number;
  /** Resident, so pages that two of them share count twice. */
  memoryBytes: number;
}

interface Process {
  pid: number;
  parent: number;
  /** Its session, or on macOS its group. It keeps that when its parent ends. */
  session: number;
  /** With that of the children that it has collected. */
  cpuMs: number;
  memoryBytes(): number;
}

/** By each root, in their order. It takes two looks, a moment apart. */
export async function measureTrees(roots: number[]): Promise<Resources[]> {
  if (roots.length === 0) return [];
  const look = async () => ({ at: performance.now(), trees: treesOf(roots, await processes()) });
  const before = await look();
  await sleep(SPAN_MS);
  const after = await look();
  const cpuMs = (tree: Process[] = []) => tree.reduce((sum, each) => sum + each.cpuMs, 0);
  return after.trees.map((tree, i) => {
    const used = Math.max(0, cpuMs(tree) - cpuMs(before.trees[i]));
    return {
      cpuPercent: Math.round((1000 * used) / (after.at - before.at)) / 10,
      memoryBytes: tree.reduce((sum, each) => sum + each.memoryBytes(), 0),
    };
  });
}

function treesOf(roots: number[], all: Process[]): Process[][] {
  const children = new Map<number, Process[]>();
  for (const each of all) {
    if (!children.has(each.parent)) children.set(each.parent, []);
    children.get(each.parent)?.push(each);
  }
  return roots.map((pid) => {
    const root = all.find((each) => each.pid === pid);
    const tree = new Set(
      all.filter((each) => each.session === root?.session && each.pid !== root.parent),
    );
    for (const each of tree) for (const child of children.get(each.pid) ?? []) tree.add(child);
    return [...tree];
  });
}

const processes = LINUX ? processesFromProc : processesFromPs;

async function processesFromProc(): Promise<Process[]> {
  const all: Process[] = [];
  for (const pid of readdirSync('/proc').map(Number).filter(Boolean)) {
    // The name is in parentheses and may hold anything. The fields count from the state, after it.
    const stat = procFile(pid, 'stat');
    if (!stat) continue;
    const fields = stat
      .slice(stat.lastIndexOf(')') + 2)
      .split(' ')
      .map(Number);
    const { 1: parent = 0, 3: session = 0 } = fields;
    const cpuMs = TICK_MS * fields.slice(11, 15).reduce((sum, ticks) => sum + ticks, 0);
    const memoryBytes = () =>
      1024 * Number(/^VmRSS:\s*(\d+)/m.exec(procFile(pid, 'status'))?.[1] ?? 0);
    if (all.push({ pid, parent, session, cpuMs, memoryBytes }) % READS_AT_ONCE === 0)
      await breathe();
  }
  return all;
}

export async function processesFromPs(): Promise<Process[]> {
  const listing = await askProgram('/bin/ps', ['-A', '-o', 'pid=,ppid=,pgid=,rss=,time=']);
  return listing
    .trim()
    .split('\n')
    .map((line) => {
      const [pid, parent, session, kib, time = ''] = line.trim().split(/\s+/);
      const seconds = time.split(':').reduce((sum, part) => sum * 60 + parseFloat(part), 0);
      return {
        ...{ pid: Number(pid), parent: Number(parent), session: Number(session) },
        cpuMs: seconds * 1000,
        memoryBytes: () => 1024 * Number(kib),
      };
    });
}
