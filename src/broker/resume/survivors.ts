import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentRecord } from '../agent-record';
import { endProcessGroups, signalGroup } from '../../client/process-group';
import {
  groupOf,
  identify,
  isAlive,
  processesWith,
  type ProcessIdentity,
} from '../process-identity';

/** Nothing announces the end of a process that is not our child. */
const CHECK_INTERVAL_MS = 50;
const KILL_TIMEOUT_MS = 5000;

/** The processes of an instance that have outlived the broker that started them. */
export class Survivors {
  constructor(private processes: ProcessIdentity[] = []) {}

  static of({ exit, instance, process, inner }: AgentRecord): Survivors {
    if (exit) return new Survivors();
    const known = [process, inner?.process].flatMap((each) => each ?? []);
    // A launcher may have ended and left the agent in its group, and a crash may have come before
    // the pid was stored. A daemon that the agent started is in neither case, and is left alone.
    const unsure = !process || known.some(({ pid }) => signalGroup(pid, 0));
    const strays = (unsure ? processesWith(`AGENTS_INSTANCE=${instance}`) : [])
      .filter((pid) => !process || known.some((leader) => leader.pid === groupOf(pid)))
      .flatMap((pid) => identify(pid) ?? []);
    return new Survivors([...known, ...strays]);
  }

  /** One that is running now. */
  get pid(): number | undefined {
    this.processes = this.processes.filter(isAlive);
    return this.processes[0]?.pid;
  }

  /** Gives them time to act on the hang-up that they got. False if one is still running. */
  async ended(withinMs: number): Promise<boolean> {
    for (let waited = 0; this.pid && waited < withinMs; waited += CHECK_INTERVAL_MS) {
      await sleep(CHECK_INTERVAL_MS);
    }
    return !this.pid;
  }

  async end(): Promise<boolean> {
    if (!this.pid) return true;
    await endProcessGroups(this.processes.flatMap(({ pid }) => groupOf(pid) ?? []));
    return this.ended(KILL_TIMEOUT_MS);
  }
}
