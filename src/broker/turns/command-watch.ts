import type { Reading } from '../../kinds/read/reading';

/** A command that ends sooner after its report may have been `agents report` alone. */
const RAN_ON_MS = 1500;
const CTRL_C = 0x03;

type State = { is: 'unknown' } | { is: 'running'; countsFrom: number } | { is: 'left' };

/** Notices that a command which reported a turn has given way to the shell's prompt. */
export class CommandWatch {
  private state: State = { is: 'unknown' };

  get hasLeft(): boolean {
    return this.state.is === 'left';
  }

  reset(): void {
    this.state = { is: 'unknown' };
  }

  onReport({ activity }: Reading, now: number): void {
    if (activity === 'idle') return this.reset();
    this.state = { is: 'running', countsFrom: now + RAN_ON_MS };
  }

  onKeys(bytes: Buffer): void {
    if (this.state.is === 'running' && bytes.includes(CTRL_C)) this.state.countsFrom = -Infinity;
  }

  onReading({ activity, composer }: Reading, now: number): void {
    if (this.state.is !== 'running' || activity !== 'idle' || composer === 'none') return;
    this.state = { is: now >= this.state.countsFrom ? 'left' : 'unknown' };
  }
}
