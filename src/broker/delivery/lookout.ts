import type { Agent } from '../agent';
import type { Seen } from '../reading/agent-reader';

export interface Sight extends Seen {
  /** Set once the process has ended, or the agent is no more. */
  exit?: { code: number | null };
  /** Grows whenever the program writes. */
  outputs: number;
  now: number;
}

/** The end of a state machine, or its next state, with what to write and when to look again. */
export type Step<State, Result> =
  { result: Result } | { state: State; write?: string; wakeAt: number };

/** Runs the steps of a delivery against a live screen, one at a time. */
export class Lookout {
  private outputs = 0;
  private disposed = false;
  private wake?: () => void;

  constructor(private readonly agent: Agent) {
    agent.on('output', () => this.outputs++);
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

  /** Each write follows the look that allowed it with nothing in between. */
  async run<State, Result>(
    first: State,
    advance: (state: State, sight: Sight) => Step<State, Result>,
    write: (bytes: string) => void,
  ): Promise<Result> {
    for (let state = first; ;) {
      const step = advance(state, await this.look());
      if ('result' in step) return step.result;
      if (step.write !== undefined) write(step.write);
      state = step.state;
      await this.changeOr(step.wakeAt);
    }
  }
}
