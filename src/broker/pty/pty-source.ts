import { EventEmitter, once } from 'node:events';
import { writeSync } from 'node:fs';
import { spawn, type IPty } from 'node-pty';
import type { Size } from '../../protocol/agent';
import { AgentsError } from '../../protocol/errors';
import type { Environment } from '../../protocol/routes/agents';
import { endProcessGroups } from '../../system/process-group';
import type { Source, SourceEvents } from '../source';
import { PtyReader, type PtyStream } from './pty-reader';
import { WriteQueue } from './write-queue';

/** Only a process that is stuck in the kernel outlasts SIGKILL for this long. */
const EXIT_TIMEOUT_MS = 10_000;
/** What node-pty has on Unix beyond its typings. */
interface UnixPty extends IPty {
  fd: number;
  ptsName: string;
  _socket: PtyStream;
}

export interface Launch {
  command: string[];
  cwd: string;
  env: Environment;
}

/** A process on a local PTY. */
export class PtySource extends EventEmitter<SourceEvents> implements Source {
  readonly pid: number;
  readonly tty: string;
  readonly headless = false;
  readonly answersQueries = false;
  readonly condition = {};
  private readonly pty: UnixPty;
  private readonly input: WriteQueue;
  private readonly output: PtyReader;
  private exited = false;

  constructor({ command: [program = '', ...args], cwd, env }: Launch, size: Size) {
    super();
    // Only a PTY opened as UTF-8 gets IUTF8, without which backspace splits characters.
    this.pty = spawn(program, args, { ...size, cwd, env, encoding: 'utf8' }) as UnixPty;
    this.pid = this.pty.pid;
    this.tty = this.pty.ptsName;
    this.input = new WriteQueue(
      (bytes) => writeSync(this.descriptor(), bytes),
      (active) => this.emit('backpressure', active),
    );
    this.output = new PtyReader(this.pty._socket, this.pty.fd, (bytes) => this.emit('data', bytes));
    this.pty.onExit(({ exitCode, signal }) => {
      this.exited = true;
      this.input.abandon();
      this.emit('exit', signal ? 128 + signal : exitCode);
    });
  }

  write(bytes: Uint8Array): Promise<void> {
    return this.input.write(bytes);
  }

  resize(size: Size): void {
    if (this.pty._socket.destroyed) return;
    if (size.cols === this.pty.cols && size.rows === this.pty.rows) return;
    // What waits was written for the old size.
    this.poll();
    this.pty.resize(size.cols, size.rows);
    this.emit('resize', size);
  }

  setPaused(paused: boolean): void {
    this.output.setPaused(paused);
  }

  poll(): void {
    this.output.poll();
  }

  /** We have had its output from the first byte. */
  drawn(): Promise<void> {
    return Promise.resolve();
  }

  /** The terminal is ours alone, so nothing is borrowed for a driver. */
  setDriver(): void {}

  async kill(): Promise<void> {
    if (this.exited) return;
    await endProcessGroups([this.pid]);
    if (this.exited) return;
    await once(this, 'exit', { signal: AbortSignal.timeout(EXIT_TIMEOUT_MS) }).catch(() => {
      throw new AgentsError('timeout', `process ${this.pid} has not ended, although it was killed`);
    });
  }

  /** Once closed, the number may already belong to another agent's terminal. */
  private descriptor(): number {
    if (this.pty._socket.destroyed) throw new Error('the terminal has closed');
    return this.pty.fd;
  }
}
