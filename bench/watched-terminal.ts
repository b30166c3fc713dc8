import { setTimeout as sleep } from 'node:timers/promises';
import xterm from '@xterm/headless';
import { spawn } from 'node-pty';
import { withDeadline } from '../src/system/wait';
import type { Workspace } from './workspace';

export const SIZE = { cols: 200, rows: 50 };
const DEADLINE_MS = 60_000;

/** No workload, border or escape sequence holds these, so one in the output can only be the one awaited. */
export const RARE = '%&~^{}';
const STATUS_QUERY = '\x1b[5n';
const ERASE_LINE = '\x15';
/** A fast typist. The pause is uneven, so that keys do not fall in step with a frame clock. */
const pauseBetweenKeys = () => sleep(20 + Math.random() * 20);

/**
 * A program on a real PTY, watched from outside. Once `stopEmulating` is called its output is only
 * counted and searched, so that a program is not slowed by how much it writes.
 */
export class WatchedTerminal {
  readonly startedAt = performance.now();
  bytes = 0;
  private readonly pty;
  private screen? = new xterm.Terminal({ ...SIZE, allowProposedApi: true, logLevel: 'off' });
  private readonly watchers = new Set<(data: Buffer) => void>();
  private lastOutputAt = 0;
  private tail = '';

  constructor(workspace: Workspace, [program, ...args]: string[]) {
    this.pty = spawn(program, args, {
      ...SIZE,
      cwd: workspace.dir,
      env: workspace.env,
      encoding: null,
    });
    const exited = new Promise((resolve) => this.pty.onExit(resolve));
    this.screen.onData((reply) => this.type(reply));
    this.pty.onData((data: Buffer) => {
      this.lastOutputAt = performance.now();
      this.bytes += data.length;
      for (const watch of this.watchers) watch(data);
      if (this.screen) this.screen.write(data);
      else this.answerStatusQueries(data);
    });
    workspace.defer(() => {
      this.pty.kill('SIGHUP');
      return withDeadline(exited, 10_000, () => new Error(`${program} outlived its terminal`));
    });
  }

  get pid(): number {
    return this.pty.pid;
  }

  type(keys: string): void {
    this.pty.write(keys);
  }

  /** Gives the time of the output that made the screen's text pass the test. */
  shows(test: (text: string) => boolean): Promise<number> {
    const { screen } = this;
    const text = () =>
      Array.from({ length: SIZE.rows }, (_, y) =>
        screen.buffer.active.getLine(screen.buffer.active.baseY + y).translateToString(true),
      ).join('\n');
    const shown = new Promise<number>((resolve) => {
      const check = () => test(text()) && (resolve(this.lastOutputAt), listener.dispose());
      const listener = screen.onWriteParsed(check);
      check();
    });
    return withDeadline(shown, DEADLINE_MS, () => new Error(`never saw ${test} on:\n${text()}`));
  }

  stopEmulating(): void {
    this.screen = undefined;
  }

  /** The milliseconds from doing `cause` until the output holds `text`. */
  timeUntil(text: string, cause: () => void): Promise<number> {
    const failure = new Error(`"${text}" never reached the terminal`);
    const seen = new Promise<number>((resolve) => {
      const watch = (data: Buffer) => {
        if (!data.includes(text)) return;
        this.watchers.delete(watch);
        resolve(this.lastOutputAt - start);
      };
      this.watchers.add(watch);
      const start = performance.now();
      cause();
    });
    return withDeadline(seen, DEADLINE_MS, () => failure);
  }

  /** A program may ask whether the terminal has caught up, and wait for the answer. */
  private answerStatusQueries(data: Buffer): void {
    const text = this.tail + data.toString('latin1');
    this.tail = text.slice(1 - STATUS_QUERY.length);
    const asked = text.split(STATUS_QUERY).length - 1;
    if (asked) this.type('\x1b[0n'.repeat(asked));
  }

  /** Types lines of keys into a pane that echoes them, while `goOn` holds, and times each key. */
  async typeKeys(goOn: () => boolean): Promise<{ times: number[]; bytesPerKey: number }> {
    const times: number[] = [];
    let bytes = 0;
    do {
      const before = this.bytes;
      for (const key of RARE) {
        times.push(await this.timeUntil(key, () => this.type(key)));
        await pauseBetweenKeys();
      }
      bytes += this.bytes - before;
      // A program that redraws whole rows would otherwise show old keys as new ones.
      this.type(ERASE_LINE);
      await sleep(150);
    } while (goOn());
    return { times, bytesPerKey: bytes / times.length };
  }
}

/** Holds for this many seconds from now. */
export function during(seconds: number): () => boolean {
  const end = performance.now() + seconds * 1000;
  return () => performance.now() < end;
}
