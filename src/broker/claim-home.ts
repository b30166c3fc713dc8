// One broker per home. Node has no flock, and taking over a stale lock file is a race, so a broker
// claims the next number instead: `owner.N` is a symlink, made atomically, that names its process.
// The highest number is the owner, and is only ever removed by a higher one.
import { readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Home } from '../config/home';
import { AgentsError, codeOf } from '../protocol/errors';
import { identify, isAlive, ProcessIdentity } from '../system/process-identity';
import { isListening } from '../system/unix-socket';

/** An owner that does not listen is starting or stopping, and should be done well within this. */
const OWNER_TIMEOUT_MS = 30_000;
const RETRY_MS = 25;

/** True if this process now owns the home; false if another broker does, and is listening. */
export async function claimHome(home: Home): Promise<boolean> {
  const deadline = performance.now() + OWNER_TIMEOUT_MS;
  while (!(await isListening(home.socket))) {
    const latest = Math.max(0, ...claims(home));
    const owner = ownerOf(home, latest);
    if ((!owner || !isAlive(owner)) && claim(home, latest + 1)) return true;
    if (performance.now() > deadline) {
      throw new AgentsError(
        'conflict',
        `a broker with pid ${owner?.pid} is running, but not listening on ${home.socket}`,
        `"kill -USR2 ${owner?.pid}" makes it listen again.`,
      );
    }
    await sleep(RETRY_MS);
  }
  return false;
}

function claim(home: Home, number: number): boolean {
  try {
    symlinkSync(JSON.stringify(identify(process.pid)), pathOf(home, number));
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
  // A slow starter can claim a number that others have used and cleared since it looked.
  const all = claims(home);
  const highest = Math.max(...all);
  for (const old of all) if (old < highest) rmSync(pathOf(home, old), { force: true });
  return number === highest;
}

function claims(home: Home): number[] {
  return readdirSync(home.state)
    .filter((name) => /^owner\.\d+$/.test(name))
    .map((name) => Number(name.slice('owner.'.length)));
}

function ownerOf(home: Home, number: number): ProcessIdentity | undefined {
  try {
    return ProcessIdentity.parse(JSON.parse(readlinkSync(pathOf(home, number))));
  } catch {
    return undefined;
  }
}

function pathOf(home: Home, number: number): string {
  return join(home.state, `owner.${number}`);
}
