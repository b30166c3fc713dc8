// One broker for each home: how a starting broker gets the home, and how a running one keeps it whole.
import { chmodSync, existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FileWatch } from '../config/file-watch';
import { checkRuntimeOwner, type Home } from '../config/home';
import { claim, nameNextBuild, readOwner } from '../config/owner';
import { readText } from '../config/toml-file';
import { AgentsError, codeOf, messageOf } from '../protocol/errors';
import { isStopped, type ProcessIdentity } from '../system/process-identity';
import { isListening } from '../system/unix-socket';
import { INHERITANCE } from './keeper/inheritance';
import { installedFile } from './keeper/own-build';

/** An owner that does not listen is starting or stopping, and should be done well within this. */
const OWNER_TIMEOUT_MS = 30_000;
const RETRY_MS = 25;

export function makeFolders(home: Home): void {
  for (const folder of [home.state, home.runtime]) makeFolder(folder);
  checkRuntimeOwner(home);
  // Even a chmod that changes nothing would wake the watch that has called this.
  if ((statSync(home.runtime).mode & 0o777) !== 0o700) chmodSync(home.runtime, 0o700);
}

/** True if this process now owns the home; false if another broker does, and is listening. */
export async function claimHome(home: Home): Promise<boolean> {
  const deadline = performance.now() + OWNER_TIMEOUT_MS;
  let woken = false;
  while (!(await isListening(home.socket))) {
    const { number, broker, keeper } = readOwner(home);
    // Only a broker that a keeper has started has the agents' terminals.
    const isFree = !broker && (INHERITANCE !== undefined || !keeper);
    if (isFree && claim(home, number + 1, INHERITANCE?.keeper)) return true;
    if (!broker && keeper && !INHERITANCE && isStopped(keeper.pid)) {
      if (woken) throw keeperGaveUp(home);
      wake(home, keeper);
      woken = true;
    }
    if (performance.now() > deadline) {
      throw new AgentsError(
        'conflict',
        `a broker with pid ${(broker ?? keeper)?.pid} is running, but not listening on ${home.socket}`,
        'Replace it: agents broker restart',
      );
    }
    await sleep(RETRY_MS);
  }
  return false;
}

/** For the owner, when its keeper is another process or its claim has been deleted. */
export function renewClaim(home: Home, keeper: ProcessIdentity | undefined): void {
  const { number, broker } = readOwner(home);
  if (!broker || broker.pid === process.pid) claim(home, number + 1, keeper);
}

/** Says when the socket or the state folder may have been deleted. Gives the way to stop. */
export function watchHome(home: Home, changed: () => void): () => void {
  const paths = [home.socket, join(home.state, 'agents')];
  const watches = paths.map((path) => new FileWatch(path, changed));
  return () => watches.forEach((watch) => watch.close());
}

/** A keeper that could start no broker has stopped itself. This Node and this build may do better. */
function wake(home: Home, keeper: ProcessIdentity): void {
  nameNextBuild(home, installedFile('broker.js'));
  process.kill(keeper.pid, 'SIGCONT');
}

function keeperGaveUp(home: Home): AgentsError {
  return new AgentsError(
    'failed',
    readText(home.startFailure) ?? `each new broker ends at once; see ${home.log}`,
    'The agents are still running, and come back with the next broker. "agents broker stop" ends them.',
  );
}

/** Node's own recursive mkdir never returns where a folder refuses new entries with ENOENT, as /proc does. */
function makeFolder(folder: string): void {
  if (!existsSync(dirname(folder))) makeFolder(dirname(folder));
  try {
    mkdirSync(folder, 0o700);
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return;
    throw new AgentsError(
      'failed',
      messageOf(error),
      'Set AGENTS_HOME to a folder that you can write.',
    );
  }
}
