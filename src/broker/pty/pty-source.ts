import { EventEmitter, once } from 'node:events';
import { readSync, writeSync } from 'node:fs';
import type { ReadStream } from 'node:tty';
import { spawn, type IPty } from 'node-pty';
import type { Size } from '../../protocol/agent';
import { AgentsError } from '../../protocol/errors';
import { KIB } from '../../protocol/limits';
import type { Environment } from '../../protocol/routes/agents';
import { endProcessGroups } from '../process-group';
import type { Source, SourceEvents } from '../source';
import { WriteQueue } from './write-queue';

/** Only a process that is stuck in the kernel outlasts SIGKILL for this long. */
const EXIT_TIMEOUT_MS = 10_000;

/** What node-pty has on Unix beyond its typings. */
interface UnixPty extends IPty {
  fd: number;
  ptsName: string;
  _socket: ReadStream;
}

export interface Launch {
  command: string[];
  cwd: string;
  env: Environment;
}

/**
 * A process on a local PTY. Its output is parsed as it is read, so a screen that falls behind
 * pauses the PTY by not reading it.
 */
export class PtySource extends EventEmitter<SourceEvents> implements Source {
  readonly pid: number;
  readonly tty: string;
  private readonly pty: UnixPty;
  private readonly input: WriteQueue;
  private exited = false;

  constructor({ command: [program = '', ...args], cwd, env }: Launch, size: Size) {
    super();
    // Only a PTY opened as UTF-8 gets IUTF8, without which backspace splits characters.
    // Latin-1 then hands over the bytes unchanged.
    this.pty = spawn(program, args, { ...size, cwd, env, encoding: 'utf8' }) as UnixPty;
    this.pty._socket.setEncoding('latin1');
    this.pid = this.pty.pid;
    this.tty = this.pty.ptsName;
    this.input = new WriteQueue(
      (bytes) => writeSync(this.descriptor(), bytes),
      (active) => this.emit('backpressure', active),
    );
    this.pty.onData((data) => this.emit('data', Buffer.from(data, 'latin1')));
    this.pty._socket.prependListener('end', () => this.drain());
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
    this.pty.resize(size.cols, size.rows);
    this.emit('resize', size);
  }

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

  /** libuv takes a short read after a hang-up for the end, but a PTY's reads are always short. */
  private drain(): void {
    try {
      for (;;) {
        const buffer = Buffer.allocUnsafe(4 * KIB);
        const length = readSync(this.descriptor(), buffer);
        if (length === 0) return;
        this.emit('data', buffer.subarray(0, length));
      }
    } catch {
      // EIO is how a PTY says that nothing is left.
    }
  }
}
