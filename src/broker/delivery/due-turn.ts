import { isCommand } from '../../kinds/submit/paste';
import type { Agent } from '../agent';
import { isOpen } from '../turns/turn';

/** The time after a submit in which the screen looks free, although a turn is about to show. */
export class DueTurn {
  /** When it stops being expected, if nothing shows until then. */
  until = -Infinity;
  /** How long to go on expecting it once the input line has let go of the prompt. */
  private lagMs?: number;
  /** The agent that has been seen at work, and so has its session. */
  private warm?: number;

  constructor(private readonly agent: Agent) {
    agent.reader.on('change', () => this.onReading());
    agent.turns.on('change', () => {
      const { latest } = agent.turns;
      if (latest && !isOpen(latest) && latest.heard !== 'nothing') this.cancel();
    });
  }

  get isWarm(): boolean {
    return this.warm === this.pid;
  }

  submitted(prompt: string): void {
    const { kind, reading } = this.agent.reader.current;
    if (reading.activity !== 'idle') return;
    const { startsLate, patienceMs, turnLagMs } = kind.submit;
    const isFirst = startsLate && !this.isWarm && !isCommand(kind.submit, prompt);
    this.lagMs = isFirst ? patienceMs : turnLagMs;
    this.until = performance.now() + this.lagMs;
  }

  /** A person edits the draft, so their Enter did not submit it. */
  edited(): void {
    if (this.lagMs !== undefined) this.cancel();
  }

  private get pid(): number {
    return this.agent.reader.foreground?.pid ?? 0;
  }

  private cancel(): void {
    this.until = -Infinity;
    this.lagMs = undefined;
  }

  private onReading(): void {
    const { activity, composer } = this.agent.reader.current.reading;
    if (activity === 'working' && this.agent.reader.current.kind.isAgent) this.warm = this.pid;
    if (activity !== 'idle' || composer === 'dialog') return this.cancel();
    if (composer === 'draft' || this.lagMs === undefined) return;
    this.until = performance.now() + this.lagMs;
    this.lagMs = undefined;
  }
}
