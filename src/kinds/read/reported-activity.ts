import type { Activity } from '../../protocol/agent';
import type { Screen } from '../../terminal/screen';

/** What the program last said of itself through OSC 7501, if that still stands. */
export function reportedActivity({ programStatus }: Screen): Activity | undefined {
  const state = /(?:^|:)state=(\w+)/.exec(programStatus ?? '')?.[1];
  switch (state) {
    case 'working':
    case 'blocked':
      return state;
    case 'idle':
    case 'done':
      return 'idle';
    default:
      return undefined;
  }
}
