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
/** What one read gives when more is waiting. */
const FULL_READ_BYTES = 4 * KIB - 1;
/** A flood is read this much at a time, which keeps another pane's echo waiting for half a millisecond. */
const FLOOD_READ_BYTES = 32 * KIB;
/** More than a terminal holds. Only a process that outlives the agent could write on past it. */
const DRAIN_BYTES = 256 * KIB;

const scratch = Buffer.allocUnsafeSlow(DRAIN_BYTES);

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

/** A process on a local PTY. */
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
    this.pty.onData((data) => this.receive(Buffer.from(data, 'latin1')));
    this.drainBeforeClosing();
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

  setPaused(paused: boolean): void {
    if (paused) this.pty.pause();
    else this.pty.resume();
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

  private receive(bytes: Buffer): void {
    const isFlood = bytes.length >= FULL_READ_BYTES && this.pty._socket.readableLength === 0;
    this.emit('data', isFlood ? this.readOn(bytes, FLOOD_READ_BYTES) : bytes);
  }

  /**
   * Both would lose the last output: libuv takes a short read after a hang-up for the end, although
   * a PTY's reads are always short, and node-pty closes 200 ms after the exit, read or not.
   */
  private drainBeforeClosing(): void {
    const socket = this.pty._socket;
    const destroy = socket.destroy.bind(socket);
    const drain = () => {
      if (socket.destroyed) return;
      socket.read();
      const rest = this.readOn(Buffer.alloc(0), DRAIN_BYTES);
      if (rest.length > 0) this.emit('data', rest);
    };
    socket.prependListener('end', drain);
    socket.destroy = (error) => (drain(), destroy(error));
  }

  /** `start` and what else can be read now, without a turn of the event loop for every 4 KiB. */
  private readOn(start: Buffer, limit: number): Buffer {
    let length = start.copy(scratch);
    try {
      for (let count = 1; count > 0 && length < limit; length += count) {
        count = readSync(this.descriptor(), scratch, length, limit - length, null);
      }
    } catch {
      // EAGAIN or EIO: nothing is left, for now or for good.
    }
    return Buffer.from(scratch.subarray(0, length));
  }
}
