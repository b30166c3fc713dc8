import type { AgentInfo } from '../protocol/agent';
import type { Screen } from '../terminal/screen';

/** A program that calls in a loop is told to every client no more often than this. */
const GAP_MS = 1000;

/** A program's latest call for attention, by the bell or a notification, until somebody has seen it. */
export class Alerts {
  current: AgentInfo['alert'] = null;
  private unsaid?: string;
  private timer?: NodeJS.Timeout;

  constructor(
    screen: Screen,
    private readonly changed: () => void,
  ) {
    screen.on('bell', () => this.raise('')).on('notification', (text) => this.raise(text));
  }

  clear(): void {
    this.unsaid = undefined;
    if (this.current === null) return;
    this.current = null;
    this.changed();
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  /** A bell adds nothing to an alert that stands. */
  private raise(text: string): void {
    if (!text && (this.current || this.unsaid)) return;
    this.unsaid = text;
    if (!this.timer) this.say();
  }

  private readonly say = (): void => {
    const { unsaid: text } = this;
    this.timer = this.unsaid = undefined;
    if (text === undefined) return;
    this.current = { text, at: Date.now() };
    this.timer = setTimeout(this.say, GAP_MS);
    this.changed();
  };
}
