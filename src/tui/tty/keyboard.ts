import { InputDecoder } from '../../terminal/input/decoder';
import type { InputEvent } from '../../terminal/input/events';

/** Reads stdin in raw mode, and gives the events of each read together. */
export class Keyboard {
  private readonly decoder = new InputDecoder();
  private timer?: NodeJS.Timeout;

  constructor(private readonly deliver: (events: InputEvent[]) => void) {}

  start(): void {
    process.stdin.setRawMode(true).on('data', this.read).resume();
  }

  stop(): void {
    clearTimeout(this.timer);
    process.stdin.off('data', this.read).pause().setRawMode(false);
  }

  private readonly read = (bytes: Buffer): void => {
    clearTimeout(this.timer);
    this.timer = undefined;
    const events = this.decoder.push(bytes);
    const patience = this.decoder.patienceMs;
    if (patience !== undefined) this.expireAfter(patience);
    this.deliver(events);
  };

  /** After a long frame timers run before reads, so the rest gets one more turn to be read. */
  private expireAfter(patience: number): void {
    const timer = setTimeout(() => {
      setImmediate(() => this.timer === timer && this.deliver(this.decoder.expire()));
    }, patience);
    this.timer = timer;
  }
}
