import { endProcessGroups, signalGroup } from '../../system/process-group';
import {
  groupOf,
  identify,
  isAlive,
  processesWith,
  type ProcessIdentity,
} from '../../system/process-identity';
import { pollUntil } from '../../system/wait';
import type { AgentRecord } from '../agent-record';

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
  ended(withinMs: number): Promise<boolean> {
    return pollUntil(() => !this.pid, withinMs, 50);
  }

  async end(): Promise<boolean> {
    if (!this.pid) return true;
    await endProcessGroups(this.processes.flatMap(({ pid }) => groupOf(pid) ?? []));
    return this.ended(KILL_TIMEOUT_MS);
  }
}
