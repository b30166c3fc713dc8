import type { BrokerClient } from '../../client/broker-client';
import { OutputLink } from '../../client/output-link';
import type { AgentInfo, Size } from '../../protocol/agent';
import { MIB } from '../../protocol/limits';
import type { Screen } from '../../terminal/screen';
import { sameSize } from '../layout/rect';

export interface OutputListener {
  /** The screen's cells have changed. */
  drawn(): void;
  resized(): void;
  /** The state of its link has changed. */
  changed(): void;
  clipboard(text: string): void;
}

/** Keeps a screen equal to the broker's. */
export class PaneOutput {
  readonly link: OutputLink;
  private readonly frames: WholeFrames;

  constructor(broker: BrokerClient, agent: AgentInfo, screen: Screen, listener: OutputListener) {
    this.frames = new WholeFrames((bytes) => {
      screen.write(bytes);
      listener.drawn();
    });
    const resize = (size: Size) => {
      if (sameSize(size, screen.size)) return;
      screen.resize(size);
      listener.resized();
    };
    this.link = new OutputLink(broker, agent, {
      snapshot: (size, data) => {
        this.frames.discard();
        screen.reset();
        resize(size);
        this.frames.release(Buffer.from(data));
      },
      data: (bytes) => this.frames.push(bytes),
      resize: (size) => {
        this.frames.release();
        resize(size);
      },
      clipboard: (base64) => listener.clipboard(Buffer.from(base64, 'base64').toString()),
      state: () => listener.changed(),
    });
  }

  close(): void {
    this.frames.discard();
    this.link.close();
  }
}

const BEGIN = Buffer.from('\x1b[?2026h');
const END = Buffer.from('\x1b[?2026l');

/** A program that never ends its frame is shown anyway, after as long as tmux and xterm.js wait. */
const DEADLINE_MS = 1000;
const MAX_HELD_BYTES = MIB;

/**
 * Holds back an unfinished frame of synchronized output, so that a pane's screen can be drawn at
 * any moment. The broker never splits an escape sequence between two chunks.
 */
class WholeFrames {
  private held: Buffer[] = [];
  private heldBytes = 0;
  private timer?: NodeJS.Timeout;

  constructor(private readonly pass: (bytes: Buffer) => void) {}

  push(bytes: Buffer): void {
    const end = bytes.includes(END) ? bytes.lastIndexOf(END) : -1;
    const begin = this.timer && end < 0 ? 0 : bytes.indexOf(BEGIN, end + 1);
    if (begin < 0) return this.release(bytes);
    if (begin > 0) this.release(bytes.subarray(0, begin));
    this.held.push(bytes.subarray(begin));
    this.heldBytes += bytes.length - begin;
    this.timer ??= setTimeout(() => this.release(), DEADLINE_MS);
    if (this.heldBytes > MAX_HELD_BYTES) this.release();
  }

  release(more: Buffer = Buffer.alloc(0)): void {
    const bytes = this.held.length ? Buffer.concat([...this.held, more]) : more;
    this.discard();
    this.pass(bytes);
  }

  discard(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.held = [];
    this.heldBytes = 0;
  }
}
