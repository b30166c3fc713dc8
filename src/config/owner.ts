// Who has a home. Node has no flock, and taking over a stale lock file is a race, so a broker claims
// the next number instead: `owner.N` is a symlink, made atomically, that names its processes. The
// highest number is the owner, and is only ever removed by a higher one.
import { readdirSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../protocol/errors';
import { shellQuote } from '../protocol/shell-quote';
import {
  identify,
  isAlive,
  isStopped,
  processesWith,
  ProcessIdentity,
} from '../system/process-identity';
import type { Home } from './home';

/** Set to the state folder in a keeper's environment. */
export const KEEPER_VARIABLE = 'AGENTS_KEEPER';

/** A broker without a keeper reads only the outer fields, so they name the keeper: it outlasts crashes. */
const Claim = ProcessIdentity.extend({ broker: ProcessIdentity.optional() });

export interface Owner {
  broker?: ProcessIdentity;
  keeper?: ProcessIdentity;
}

/** Those of the latest claim's processes that are alive, and its number: 0 if there is none. */
export function readOwner(home: Home): Owner & { number: number } {
  const number = Math.max(0, ...claims(home));
  if (number === 0) {
    // Somebody may have deleted the folder under a broker, which is about to restore it.
    const found = processesWith(`${KEEPER_VARIABLE}=${home.state}`);
    const keeper = found.find((pid) => pid !== process.pid);
    return { number, keeper: keeper === undefined ? undefined : identify(keeper) };
  }
  let claim;
  try {
    claim = Claim.parse(JSON.parse(readlinkSync(pathOf(home, number))));
  } catch (error) {
    return codeOf(error) === 'ENOENT' ? readOwner(home) : { number };
  }
  const { broker, ...outer } = claim;
  const alive = (known?: ProcessIdentity) => (known && isAlive(known) ? known : undefined);
  return { number, broker: alive(broker ?? outer), keeper: alive(broker && outer) };
}

/** Whether a keeper is there and has not given up, so that a broker listens or soon will. */
export function isBrokerComing(home: Home): boolean {
  const { keeper } = readOwner(home);
  return keeper !== undefined && !isStopped(keeper.pid);
}

/** Claims the number for this process. False if somebody else was first. */
export function claim(home: Home, number: number, keeper?: ProcessIdentity): boolean {
  const broker = identify(process.pid);
  try {
    symlinkSync(JSON.stringify(keeper ? { ...keeper, broker } : broker), pathOf(home, number));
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

/** Makes the keeper try this build, with this Node, when it next starts a broker. Gives the way back. */
export function nameNextBuild(home: Home, entry: string): () => void {
  const line = `start ${shellQuote(process.execPath)} ${shellQuote(entry)}\n`;
  rmSync(home.startFailure, { force: true });
  writeFileSync(home.nextBuild, line, { mode: 0o600 });
  return () => rmSync(home.nextBuild, { force: true });
}

function claims(home: Home): number[] {
  try {
    return readdirSync(home.state)
      .filter((name) => /^owner\.\d+$/.test(name))
      .map((name) => Number(name.slice('owner.'.length)));
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
    throw error;
  }
}

function pathOf(home: Home, number: number): string {
  return join(home.state, `owner.${number}`);
}
