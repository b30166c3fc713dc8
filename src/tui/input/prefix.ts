/** Someone who knows the key has pressed it by now. */
const HINTS_AFTER_MS = 700;
/** As tmux's repeat-time. */
const REPEAT_MS = 500;

/**
 * `armed` follows the prefix, and becomes `paused`, which shows the keys. `repeating` follows an
 * action that may be repeated without the prefix.
 */
export class Prefix {
  state: 'idle' | 'armed' | 'paused' | 'repeating' = 'idle';
  private timer?: NodeJS.Timeout;

  constructor(private readonly paused: () => void) {}

  arm(): void {
    this.reset();
    this.state = 'armed';
    this.timer = setTimeout(() => {
      this.state = 'paused';
      this.paused();
    }, HINTS_AFTER_MS);
  }

  repeat(): void {
    this.reset();
    this.state = 'repeating';
    this.timer = setTimeout(() => this.reset(), REPEAT_MS);
  }

  reset(): void {
    clearTimeout(this.timer);
    this.state = 'idle';
  }
}
