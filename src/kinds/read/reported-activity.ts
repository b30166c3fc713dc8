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
    case 'error':
      return 'idle';
    default:
      return undefined;
  }
}

/** The words that came with that report. */
export function reportedMessage({ programStatus }: Screen): string {
  return Buffer.from(/:msg=([^:]*)/.exec(programStatus ?? '')?.[1] ?? '', 'base64').toString();
}
