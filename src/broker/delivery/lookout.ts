import type { Agent } from '../agent';
import type { Seen } from '../reading/agent-reader';

export interface Sight extends Seen {
  /** Set once the process has ended, or the agent is no more. */
  exit?: { code: number | null };
  /** Grows whenever the program writes. */
  outputs: number;
  now: number;
}

/** The next state of a machine, with what to write and when to look again. */
interface Pending<State> {
  state: State;
  write?: string;
  wakeAt: number;
}

export type Step<State, Result> = { result: Result } | Pending<State>;

/** The echo of a write of ours is read this soon, however recently the screen was last read. */
const ECHO_MS = 5;

/** Runs the steps of a delivery against a live screen, one at a time. */
export class Lookout {
  private outputs = 0;
  private awaitsEcho = false;
  private disposed = false;
  private wake?: () => void;

  constructor(private readonly agent: Agent) {
    agent.on('output', () => this.onOutput());
    agent.reader.on('read', () => this.wake?.());
    agent.on('dispose', () => {
      this.disposed = true;
      this.wake?.();
    });
  }

  get exit(): Sight['exit'] {
    const { source, record } = this.agent;
    return source && !this.disposed ? undefined : (record.exit ?? { code: null });
  }

  /** Act on it before the next `await`. */
  async look(): Promise<Sight> {
    const seen = await this.agent.reader.fresh();
    return { ...seen, exit: this.exit, outputs: this.outputs, now: performance.now() };
  }

  /** Resolves when the screen has been read again, or else at `time`. */
  changeOr(time: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.wake = undefined;
        resolve();
      };
      const timer = time < Infinity ? setTimeout(wake, time - performance.now()) : undefined;
      this.wake = wake;
    });
  }

  /** Call it just after a write. Each later one follows the look that allowed it with nothing in between. */
  async run<State, Result>(
    first: Pending<State>,
    advance: (state: State, sight: Sight) => Step<State, Result>,
    write: (bytes: string) => void,
  ): Promise<Result> {
    this.awaitsEcho = true;
    for (let { state, wakeAt } = first; ;) {
      await this.changeOr(wakeAt);
      const step = advance(state, await this.look());
      if ('result' in step) return step.result;
      if (step.write !== undefined) {
        this.awaitsEcho = true;
        write(step.write);
      }
      ({ state, wakeAt } = step);
    }
  }

  private onOutput(): void {
    this.outputs++;
    if (this.awaitsEcho) setTimeout(() => this.wake?.(), ECHO_MS);
    this.awaitsEcho = false;
  }
}
