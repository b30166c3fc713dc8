import type { Activity } from '../../protocol/agent';
import type { Screen } from '../../terminal/screen';

/** What a program last said of itself through OSC 7501. Given `app`, one that another left is ignored. */
export function reportedActivity({ programStatus }: Screen, app = ''): Activity | undefined {
  if (/(?:^|:)app=([^:]*)/.exec(programStatus ?? '')?.[1]?.startsWith(app) === false)
    return undefined;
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
