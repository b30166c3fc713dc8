import { EventEmitter, once } from 'node:events';
import { writeSync } from 'node:fs';
import type { Size } from '../../protocol/agent';
import { MAX_COLS, MAX_ROWS, MIB } from '../../protocol/limits';
import type { TerminalFacts } from '../../protocol/routes/broker';
import type { InputEvent } from '../../terminal/input/events';
import { clamp } from '../layout/rect';
import { Keyboard } from './keyboard';
import { ENTER, FIRST_MODES, type InputModes, LEAVE, QUERIES, changeModes } from './modes';
import { PROBE_REPLY, Pacer } from './pacer';

/** After this long without an answer, drawing goes on in case the answer was lost. */
const PROBE_DEADLINE_MS = 5000;
/** How long leaving waits for a terminal that answers, and for one that never has. */
const LEAVE_DEADLINE_MS = { answering: 2000, silent: 200 };

/** Frames wait for room. Copies and notifications do not, so they are dropped past this. */
const MAX_UNWRITTEN_BYTES = 16 * MIB;

interface TtyEvents {
  input: [InputEvent[]];
  facts: [TerminalFacts];
  /** The terminal has taken some of what was written. */
  drain: [];
  /** What it showed is gone, or has been cut or rewrapped. */
  wiped: [];
}

/** Node offers no public way to write to a terminal without blocking on it. */
function setBlocking(blocking: boolean): void {
  const stdout = process.stdout as unknown as { _handle: { setBlocking(on: boolean): void } };
  stdout._handle.setBlocking(blocking);
}

/** Gives how much the terminal took. The stream, a tenth of an echo's cost, is left the rest and any error. */
function writeNow(bytes: Buffer): number {
  try {
    return writeSync(process.stdout.fd, bytes);
  } catch {
    return 0;
  }
}

/** The person's terminal: its modes, its input and the pace at which it draws. */
export class Tty extends EventEmitter<TtyEvents> {
  /** Whether another program has the terminal for the moment. */
  lent = false;
  private phase: 'outside' | 'inside' | 'leaving' = 'outside';
  private readonly keyboard = new Keyboard((events) => this.receive(events));
  private readonly pacer = new Pacer();
  private probeTimer?: NodeJS.Timeout;
  private modes = FIRST_MODES;
  private speaksKitty = false;
  private foreground?: string;

  get size(): Size {
    const { columns, rows } = process.stdout;
    return { cols: clamp(columns || 80, 4, MAX_COLS), rows: clamp(rows || 24, 2, MAX_ROWS) };
  }

  enter(): void {
    this.phase = 'inside';
    this.modes = FIRST_MODES;
    this.keyboard.start();
    setBlocking(false);
    process.stdout.on('resize', this.wiped);
    this.send(ENTER + QUERIES, true);
    this.wiped();
  }

  /** Reads on until the terminal has answered, so that no reply or key is left for the shell. */
  async leave(): Promise<void> {
    if (this.phase !== 'inside') return;
    this.phase = 'leaving';
    process.stdout.off('resize', this.wiped);
    this.send(
      this.switchTo({ ...this.modes, cursorColour: undefined }) + LEAVE,
      this.pacer.answers,
    );
    const signal = AbortSignal.timeout(
      LEAVE_DEADLINE_MS[this.pacer.answers ? 'answering' : 'silent'],
    );
    while (!signal.aborted && (this.pacer.waiting || process.stdout.writableLength)) {
      await once(this, 'drain', { signal }).catch(() => {});
    }
    clearTimeout(this.probeTimer);
    this.phase = 'outside';
    this.keyboard.stop();
    if (!process.stdout.writableLength) setBlocking(true);
  }

  /** Gives the terminal back, as it was found, for as long as `use` takes. */
  async lend(ended: AbortSignal, use: () => Promise<void>): Promise<void> {
    if (this.lent) return;
    this.lent = true;
    try {
      await this.leave();
      if (!ended.aborted) await use();
    } finally {
      this.lent = false;
      if (!ended.aborted) this.enter();
    }
  }

  /** Whether a frame written now would be drawn without waiting behind others. */
  hasRoom(echo = false): boolean {
    return this.phase === 'inside' && !process.stdout.writableLength && this.pacer.hasRoom(echo);
  }

  write(data: string): void {
    const stalled = process.stdout.writableLength > MAX_UNWRITTEN_BYTES;
    if (data && this.phase === 'inside' && !stalled) this.send(data);
  }

  /** Gives the bytes that put the terminal in these modes, to be sent with the next frame. */
  switchTo(modes: InputModes): string {
    const from = this.modes;
    this.modes = { ...modes, kittyFlags: this.speaksKitty ? modes.kittyFlags : 0 };
    return changeModes(from, this.modes);
  }

  private readonly wiped = () => this.emit('wiped');
  private readonly drained = () => this.emit('drain');

  private send(data: string, probe = false): void {
    const asked = this.pacer.sending(data.length, probe);
    if (asked) this.probeTimer ??= this.awaitAnswer();
    const bytes = Buffer.from(data + asked);
    const written = process.stdout.writableLength ? 0 : writeNow(bytes);
    if (written < bytes.length) process.stdout.write(bytes.subarray(written), this.drained);
  }

  private awaitAnswer(): NodeJS.Timeout {
    return setTimeout(() => {
      this.probeTimer = undefined;
      this.pacer.forget();
      this.drained();
    }, PROBE_DEADLINE_MS);
  }

  private receive(events: InputEvent[]): void {
    for (const event of events) if (event.type === 'reply') this.hear(event.sequence);
    if (this.phase === 'inside') this.emit('input', events);
  }

  private hear(reply: string): void {
    if (reply === PROBE_REPLY) {
      this.pacer.answered();
      clearTimeout(this.probeTimer);
      this.probeTimer = this.pacer.waiting ? this.awaitAnswer() : undefined;
      this.drained();
    }
    if (/^\x1b\[\?\d+u$/.test(reply)) this.speaksKitty = true;
    const [, which, colour] =
      /^\x1b\](1[01]);(rgb:(?:[\da-f]{1,4}\/){2}[\da-f]{1,4})/i.exec(reply) ?? [];
    if (which === '10') this.foreground = colour;
    else if (colour && this.foreground) {
      this.emit('facts', { colours: { foreground: this.foreground, background: colour } });
    }
    const [, height, width] =
      /^\x1b\[6;([1-9]\d?\d?);([1-9]\d?\d?)t$/.exec(reply)?.map(Number) ?? [];
    if (height && width) this.emit('facts', { cellPixels: { width, height } });
  }
}
