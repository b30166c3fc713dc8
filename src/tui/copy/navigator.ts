import type { Size } from '../../protocol/agent';
import type { Point } from '../layout/rect';
import { type FetchHistory, History } from './history';
import { View } from './view';

/** Keys beyond these are dropped while history is on its way. */
const MAX_WAITING_STEPS = 1000;

interface Step {
  run: (view: View) => void;
  /** Whether it needs the whole history, and not only the rows around the view. */
  far: boolean;
}

interface Listener {
  changed(): void;
  failed(error: unknown): void;
}

/** Applies steps to a view in the order given, each once the rows that it needs have been fetched. */
export class Navigator {
  view?: View;
  private steps: Step[] = [];
  private state: 'ready' | 'fetching' | 'closed' = 'ready';

  constructor(
    private readonly fetch: FetchHistory,
    private readonly size: Size,
    private readonly caret: Point,
    private readonly listener: Listener,
  ) {}

  get isFetching(): boolean {
    return this.state === 'fetching';
  }

  step(run: Step['run'], far = false): void {
    if (this.steps.length < MAX_WAITING_STEPS) this.steps.push({ run, far });
    this.advance();
  }

  /** Gives the steps that were still waiting. */
  close(): Step[] {
    this.state = 'closed';
    return this.steps.splice(0);
  }

  private advance(): void {
    for (let step; this.state === 'ready' && (step = this.steps[0]);) {
      const { view } = this;
      if (!view) return this.wait(this.open());
      // No step but a far one moves by more than a screen.
      const needed = step.far ? view.history.first : view.top - 2 * view.size.rows;
      if (!view.history.has(needed)) return this.wait(view.history.loadTowards(needed));
      this.steps.shift();
      step.run(view);
    }
  }

  private async open(): Promise<void> {
    this.view = new View(await History.open(this.fetch), this.size, this.caret);
  }

  private wait(fetching: Promise<void>): void {
    this.state = 'fetching';
    fetching
      .then(() => {
        if (this.state === 'closed') return;
        this.state = 'ready';
        this.advance();
        this.listener.changed();
      })
      .catch((error: unknown) => this.state !== 'closed' && this.listener.failed(error));
  }
}
