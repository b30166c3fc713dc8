import { EventEmitter } from 'node:events';
import { writeSync } from 'node:fs';
import type { Size } from '../../protocol/agent';
import { AgentsError } from '../../protocol/errors';
import { checkFreeDescriptors, closePrivate } from '../../system/child';
import { endProcessGroups, signalGroup } from '../../system/process-group';
import { isAlive, type ProcessIdentity } from '../../system/process-identity';
import { pollUntil, waitUntil } from '../../system/wait';
import type { Condition, Source, SourceEvents } from '../source';
import { foregroundName, native, openTerminal } from './native';
import { Parent, type Launch } from './parent';
import { expectEcho, PtyReader } from './pty-reader';
import { WriteQueue } from './write-queue';

export type { Launch };

/** Only a process that is stuck in the kernel outlasts SIGKILL for this long. */
const EXIT_TIMEOUT_MS = 10_000;
/** A program's exit and the end of its output come within this of each other, if both come. */
const LINGER_MS = 200;
/** What a start takes, and a reserve with which the broker can still answer, save and run git. */
const DESCRIPTORS_TO_START = 24;
/** In the legacy, kitty and modifyOtherKeys encodings. */
const CTRL_Z = /\x1a|\x1b\[(122(:\d*)*;(5|69|133|197)(:1)?u|27;5;122~)/;
/** Keys come a few at a time. Anything longer is a paste or a message. */
const MAX_KEYS_BYTES = 64;
/** Nothing says when a program has suspended itself, and a busy one does it late. */
const WAKE_AFTER_MS = [100, 400, 1500, 5000];

/** All that another broker needs to carry on with a program, once it has the descriptors. */
export interface OpenTerminal {
  master: number;
  control: number;
  tty: string;
  process: ProcessIdentity;
}

/** A process on a local PTY. It leads its session, as it would under tmux. */
export class PtySource extends EventEmitter<SourceEvents> implements Source {
  readonly pid: number;
  readonly tty: string;
  readonly headless = false;
  readonly answersQueries = false;
  condition: Condition = {};
  /** Somebody else calls `close`. Otherwise that follows the exit. */
  kept = false;
  private readonly input: WriteQueue;
  private readonly output: PtyReader;
  private exited = false;
  private lingering?: NodeJS.Timeout;
  private wakers: NodeJS.Timeout[] = [];

  /** Nothing is read until `start`. */
  constructor(
    readonly terminal: OpenTerminal,
    private size: Size,
    private readonly parent = new Parent(terminal.control),
  ) {
    super();
    this.pid = terminal.process.pid;
    this.tty = terminal.tty;
    this.input = new WriteQueue(
      (bytes) => writeSync(terminal.master, bytes),
      (active) => this.emit('backpressure', active),
    );
    this.output = new PtyReader(
      terminal.master,
      (bytes) => this.emit('data', bytes),
      () => this.checkEnd(),
    );
  }

  /** Makes the terminal and the process. Call `start` to run the program, or else `close`. */
  static async prepare(launch: Launch, size: Size): Promise<PtySource> {
    checkFreeDescriptors(DESCRIPTORS_TO_START);
    const { master, tty, slave } = openTerminal(size);
    let parent: Parent | undefined;
    try {
      parent = Parent.start(launch, tty);
      const process = await parent.waitingProcess();
      return new PtySource({ master, control: parent.line.descriptor, tty, process }, size, parent);
    } catch (error) {
      parent?.line.close();
      closePrivate(master);
      throw error;
    } finally {
      closePrivate(slave);
    }
  }

  /** Runs a prepared program, or carries on with one that has been taken over. */
  start(size = this.size): void {
    // A broker may have ended between resizing the terminal and noting it.
    this.size = size;
    native.resize(this.terminal.master, size.cols, size.rows, 0, 0);
    this.parent.on('heard', () => this.checkEnd()).prompt();
    this.output.start();
    this.checkEnd();
  }

  write(bytes: Uint8Array): Promise<void> {
    if (this.exited) return Promise.reject(new AgentsError('not_running', 'the program has ended'));
    const written = this.input.write(bytes);
    expectEcho();
    if (bytes.length <= MAX_KEYS_BYTES && CTRL_Z.test(String.fromCharCode(...bytes))) this.wake();
    return written;
  }

  resize(size: Size): void {
    if (size.cols === this.size.cols && size.rows === this.size.rows) return;
    // What waits was written for the old size.
    this.poll();
    if (this.exited) return;
    native.resize(this.terminal.master, size.cols, size.rows, 0, 0);
    this.size = size;
    this.emit('resize', size);
  }

  /** The screen is not what the program drew. Most draw it again when its size changes and changes back. */
  askForRedraw(): void {
    const resize = (more: number) => {
      if (!this.exited)
        native.resize(this.terminal.master, this.size.cols, this.size.rows + more, 0, 0);
    };
    const set = (condition: Condition) => {
      this.condition = condition;
      this.emit('change');
    };
    set({ doubt: 'its screen was lost in a crash, and it has drawn nothing since' });
    this.once('data', () => set({}));
    resize(1);
    setTimeout(resize, LINGER_MS, 0).unref();
  }

  foregroundName(): string | undefined {
    return this.exited ? undefined : foregroundName(this.terminal.master, this.tty);
  }

  /** See `PtyReader.keepNonBlocking`. */
  keepNonBlocking(): void {
    this.output.keepNonBlocking();
    this.parent.line.keepNonBlocking();
  }

  setPaused(paused: boolean): void {
    this.output.setPaused(paused);
  }

  poll(): void {
    this.output.poll();
  }

  /** The screen has had all the output, from the first byte or from the journal. */
  drawn(): Promise<void> {
    return Promise.resolve();
  }

  /** The terminal is ours alone, so nothing is borrowed for a driver. */
  setDriver(): void {}

  async kill(): Promise<void> {
    if (this.exited) return;
    if (isAlive(this.terminal.process)) await endProcessGroups([this.pid]);
    if (this.parent.lost) await this.awaitOrphan();
    const hasExited = () => this.exited || undefined;
    if (await waitUntil(hasExited, { on: [[this, 'exit']], withinMs: EXIT_TIMEOUT_MS })) return;
    throw new AgentsError('timeout', `process ${this.pid} has not ended, although it was killed`);
  }

  /** Lets go of the terminal, which hangs up unless the keeper holds it too. */
  close(): void {
    this.stop();
    this.output.close();
    this.parent.line.close();
  }

  private checkEnd(): void {
    if (this.exited) return;
    const hasCode = this.parent.exitCode !== undefined;
    if (hasCode && this.output.ended) return this.exit();
    if (this.parent.lost && this.output.ended) void this.awaitOrphan();
    if (!hasCode && !this.output.ended) return;
    this.lingering ??= setTimeout(() => {
      // Something that the program started still has the terminal, or the program has closed it.
      if (this.parent.exitCode !== undefined) this.exit();
      else if (isAlive(this.terminal.process)) signalGroup(this.pid, 'SIGHUP');
    }, LINGER_MS);
  }

  private async awaitOrphan(): Promise<void> {
    const hasEnded = () => this.exited || !isAlive(this.terminal.process);
    if (await pollUntil(hasEnded, EXIT_TIMEOUT_MS)) this.exit();
  }

  private exit(): void {
    if (this.exited) return;
    this.stop();
    this.emit('exit', this.parent.exitCode ?? null);
    if (!this.kept) this.close();
  }

  private stop(): void {
    this.exited = true;
    this.output.end();
    this.input.abandon();
    for (const timer of [this.lingering, ...this.wakers]) clearTimeout(timer);
  }

  /** No shell above the program could give it `fg`. A shell's own jobs are in other groups. */
  private wake(): void {
    this.wakers.forEach(clearTimeout);
    this.wakers = WAKE_AFTER_MS.map((ms) => setTimeout(signalGroup, ms, this.pid, 'SIGCONT'));
  }
}
