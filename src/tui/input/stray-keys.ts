import type { Board } from '../layout/board';

/** A person who has not typed for this long has looked at the screen. */
const PAUSE_MS = 600;

/** When the focused agent vanishes in mid-sentence, the rest must not reach its neighbour. */
export class StrayKeys {
  private last?: { id: string; at: number };

  /** Call for each key that is about to be typed. */
  isStray({ focused, agents }: Board): boolean {
    const { last } = this;
    const at = performance.now();
    const moved = last && last.id !== focused?.id && at - last.at < PAUSE_MS;
    const stray = moved && !agents.some(({ id }) => id === last.id);
    this.last = stray ? { ...last, at } : focused && { id: focused.id, at };
    return stray ?? false;
  }

  /** The person has chosen where to type. */
  reset(): void {
    this.last = undefined;
  }
}
