import type { Screen } from '../../terminal/screen';

const SYNCHRONIZED_OUTPUT = 2026;
/** Terminals too stop waiting for a frame after about this long, and show what they have. */
const FRAME_DEADLINE_MS = 1000;

/** Knows whether a screen is in the middle of a synchronized frame, which a reading must not see. */
export class FrameWatch {
  private deadline?: NodeJS.Timeout;

  constructor(
    private readonly screen: Screen,
    onOverdue: () => void,
  ) {
    screen.on('mode', (mode, set) => {
      if (mode !== SYNCHRONIZED_OUTPUT) return;
      if (!set) return this.dispose();
      this.deadline ??= setTimeout(() => {
        this.deadline = undefined;
        onOverdue();
      }, FRAME_DEADLINE_MS);
    });
  }

  get open(): boolean {
    return this.deadline !== undefined && this.screen.modes.synchronized;
  }

  dispose(): void {
    clearTimeout(this.deadline);
    this.deadline = undefined;
  }
}
