import { spawn } from 'node:child_process';
import { closeSync, constants, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { logLine } from './lines.js';
import type { Subject } from './subjects/subject';
import { RARE, WatchedTerminal } from './watched-terminal';
import type { Workspace } from './workspace';

export const VISIBLE_PANES = 9;
export const FILE_MB = 20;
const FLOODED = VISIBLE_PANES - 1;
const READY = 'pane-is-ready';
const STREAM = fileURLToPath(new URL('stream.js', import.meta.url));
/** For start-up work to end, such as compiling and the first collection of garbage. */
const SETTLE_MS = 2000;

/** A file of ordinary lines, or with `separator` a space, of one line. */
export function bigFile(workspace: Workspace, separator = '\n'): string {
  const lines = Array.from({ length: 30_000 }, (_, n) => logLine(n) + separator).join('');
  return workspace.file(`big-${separator.charCodeAt(0)}`, ''.padEnd(FILE_MB * 1e6, lines));
}

/**
 * Panes in a multiplexer, with a client attached. Each pane echoes what is typed, and the work is
 * written to its terminal from here, so every multiplexer gets the very same. Pane 0 has the focus.
 */
export class Panes {
  private constructor(
    private readonly workspace: Workspace,
    readonly terminal: WatchedTerminal,
    /** The server and the client. */
    readonly pids: number[],
    readonly firstFrameMs: number,
    private readonly count: number,
  ) {}

  /** With `settleMs` 0, measuring can begin at the first frame. */
  static async open(
    workspace: Workspace,
    subject: Subject,
    count = VISIBLE_PANES,
    settleMs = SETTLE_MS,
  ): Promise<Panes> {
    const script = workspace.file(
      'pane.sh',
      `tty > "$HOME/tty-$1"; echo $PPID > "$HOME/parent"; echo ${READY}; exec cat > /dev/null\n`,
    );
    const commands = Array.from({ length: count }, (_, index) => ['sh', script, String(index)]);
    const attach = await subject.start(workspace, commands);
    const server = await subject.serverPid?.(workspace);
    await sleep(SETTLE_MS);
    const terminal = new WatchedTerminal(workspace, attach);
    const shownAt = await terminal.shows(
      (text) => text.split(READY).length > Math.min(count, VISIBLE_PANES),
    );
    await sleep(settleMs);
    terminal.stopEmulating();
    const pids = [server ?? Number(readFileSync(join(workspace.dir, 'parent'))), terminal.pid];
    return new Panes(workspace, terminal, pids, shownAt - terminal.startedAt, count);
  }

  /** Every pane but the first prints lines. Returns a function that stops it. */
  stream(): () => void {
    const terminals = Array.from({ length: this.count - 1 }, (_, index) => this.tty(index + 1));
    return this.print(1, [process.execPath, STREAM, ...terminals]);
  }

  flood(file: string): () => void {
    return this.print(FLOODED, ['sh', '-c', 'while cat "$0"; do :; done', file]);
  }

  /** Megabytes a second, until the end of the file shows in the focused pane. */
  async cat(file: string): Promise<number> {
    const [end] = RARE;
    const ms = await this.terminal.timeUntil(end, () =>
      this.print(0, ['sh', '-c', `cat "$0"; echo '${end}'`, file]),
    );
    await this.clear(0);
    return FILE_MB / (ms / 1000);
  }

  /** How many milliseconds output takes to show in a pane without the focus, for each of several tries. */
  async lags(): Promise<number[]> {
    const times: number[] = [];
    for (let round = 0; round < 3; round++) {
      for (const mark of RARE) {
        times.push(await this.terminal.timeUntil(mark, () => this.write(1, mark)));
        await sleep(Math.random() * 50);
      }
      await this.clear(1);
    }
    return times;
  }

  /** The same for the pane that floods, at the moment when `stop` ends that. */
  async lagAfterFlood(stop: () => void): Promise<number> {
    const [mark] = RARE;
    const ms = await this.terminal.timeUntil(mark, () => {
      stop();
      this.write(FLOODED, mark);
    });
    await this.clear(FLOODED);
    return ms;
  }

  write(pane: number, text: string): void {
    this.withTty(pane, (descriptor) => writeSync(descriptor, text));
  }

  private async clear(pane: number): Promise<void> {
    this.write(pane, '\x1b[H\x1b[2J');
    await sleep(300);
  }

  private tty(pane: number): string {
    return readFileSync(join(this.workspace.dir, `tty-${pane}`), 'utf8').trim();
  }

  private withTty<T>(pane: number, use: (descriptor: number) => T): T {
    const descriptor = openSync(this.tty(pane), constants.O_WRONLY | constants.O_NOCTTY);
    try {
      return use(descriptor);
    } finally {
      closeSync(descriptor);
    }
  }

  private print(pane: number, [program, ...args]: string[]): () => void {
    const child = this.withTty(pane, (tty) =>
      spawn(program, args, { stdio: ['ignore', tty, 'ignore'], detached: true }),
    );
    const stop = () =>
      void (
        child.exitCode === null &&
        child.signalCode === null &&
        process.kill(-child.pid, 'SIGKILL')
      );
    this.workspace.defer(stop);
    return stop;
  }
}
