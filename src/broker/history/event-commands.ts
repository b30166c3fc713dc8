// Runs the commands of `[on]` in the config. Nothing waits for them.
import { homedir } from 'node:os';
import { resolveFolder } from '../../config/folders';
import type { AgentEvent } from '../../protocol/routes/history';
import { spawnChild } from '../../system/child';
import { endProcessGroups } from '../../system/process-group';
import { log } from '../log';

/** Enough for one request over a slow network. */
const TIMEOUT_MS = 10_000;
/** Both for each type, so that one command that hangs keeps no other from running. */
const MAX_RUNNING = 16;
const MAX_WAITING = 1000;

interface Lane {
  running: Set<number>;
  waiting: AgentEvent[];
}

export class EventCommands {
  private readonly lanes = new Map<string, Lane>();

  constructor(
    private readonly commands: () => Partial<Record<string, string[]>>,
    private readonly env: Record<string, string>,
    private readonly timeoutMs = TIMEOUT_MS,
  ) {}

  run(event: AgentEvent): void {
    const command = this.commands()[event.type];
    if (!command) return;
    const lane = this.lanes.get(event.type) ?? { running: new Set(), waiting: [] };
    this.lanes.set(event.type, lane);
    if (lane.running.size < MAX_RUNNING) this.start(command, event, lane);
    else if (lane.waiting.length < MAX_WAITING) lane.waiting.push(event);
    else complain(event, 'was not run: too many are waiting');
  }

  /** Ends those that are running, since nobody would be left to end one that hangs. */
  async stop(): Promise<void> {
    const lanes = [...this.lanes.values()];
    for (const lane of lanes) lane.waiting = [];
    await endProcessGroups(lanes.flatMap(({ running }) => [...running]));
  }

  private start([program = '', ...args]: string[], event: AgentEvent, lane: Lane): void {
    const child = spawnChild(program.startsWith('~/') ? resolveFolder(program) : program, args, {
      cwd: homedir(),
      detached: true,
      // The broker may have been started from inside an agent, which the command is not.
      env: { ...process.env, ...this.env, AGENTS_NAME: undefined, AGENTS_INSTANCE: undefined },
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    child.on('error', ({ code }: NodeJS.ErrnoException) =>
      complain(event, `did not start: ${code}`),
    );
    const { pid } = child;
    if (pid === undefined) return;
    lane.running.add(pid);
    // A command need not read its input.
    child.stdin?.on('error', () => {}).end(`${JSON.stringify(event)}\n`);
    const timer = setTimeout(() => {
      complain(event, `timed out after ${this.timeoutMs / 1000} s, and is being ended`);
      void endProcessGroups([pid]);
    }, this.timeoutMs);
    child.on('exit', (code, signal) => {
      clearTimeout(timer);
      child.stdin?.destroy();
      if (code !== 0) complain(event, `failed with ${signal ?? `exit code ${code}`}`);
      lane.running.delete(pid);
      for (let next; lane.running.size < MAX_RUNNING && (next = lane.waiting.shift());)
        this.run(next);
    });
  }
}

/** The command's own words may hold a key, so the log names only the event. */
function complain({ type, seq }: AgentEvent, what: string): void {
  log(`the [on] ${type} command for event ${seq} ${what}`);
}
