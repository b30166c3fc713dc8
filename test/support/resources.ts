import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { platform } from '../../src/system/platform';

/** The environment that makes a process answer `resourcesOf`. */
export const probed = (box) => ({
  NODE_OPTIONS: `--expose-gc --import ${new URL('probe.js', import.meta.url)}`,
  PROBE_FOLDER: box.dir,
});

/** What a process holds now. The heap is measured after a collection, with its buffers. */
export async function resourcesOf(box, pid) {
  const file = join(box.dir, `probe-${pid}`);
  rmSync(file, { force: true });
  process.kill(pid, 'SIGURG');
  await expect.poll(() => existsSync(file)).toBe(true);
  return {
    ...JSON.parse(readFileSync(file, 'utf8')),
    children: (await platform.allProcesses()).filter(({ parent }) => parent === pid).length,
  };
}

export function filesOf(box) {
  return readdirSync(box.home.state, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}
