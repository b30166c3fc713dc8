// How much CPU and memory a process uses together with all that it has started.
import { setTimeout as sleep } from 'node:timers/promises';
import { platform } from './platform';
import type { Measured } from './platform/platform';

/** CPU time is counted in steps of 10 ms, so a shorter span would say little. */
const SPAN_MS = 400;

export interface Resources {
  /** 100 is one whole core. */
  cpuPercent: number;
  /** Resident, so pages that two of them share count twice. */
  memoryBytes: number;
}

/** By each root, in their order. It takes two looks, a moment apart. */
export async function measureTrees(roots: number[]): Promise<Resources[]> {
  if (roots.length === 0) return [];
  const look = async () => ({
    at: performance.now(),
    trees: treesOf(roots, await platform.allProcesses()),
  });
  const before = await look();
  await sleep(SPAN_MS);
  const after = await look();
  const cpuMs = (tree: Measured[] = []) => tree.reduce((sum, each) => sum + each.cpuMs, 0);
  return after.trees.map((tree, i) => {
    const used = Math.max(0, cpuMs(tree) - cpuMs(before.trees[i]));
    return {
      cpuPercent: Math.round((1000 * used) / (after.at - before.at)) / 10,
      memoryBytes: tree.reduce((sum, each) => sum + each.memoryBytes(), 0),
    };
  });
}

function treesOf(roots: number[], all: Measured[]): Measured[][] {
  const children = new Map<number, Measured[]>();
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
