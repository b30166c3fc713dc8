import type { Kind } from './kind';
import { nearCursor, reading, reportedActivity, type Reader } from './read/reading';
import { shell } from './shell';

export const readUnknown: Reader = (screen, facts, process) =>
  reading(
    'none',
    reportedActivity(screen) ?? (facts.started || process ? 'idle' : 'starting'),
    'no input line is known for this program',
    nearCursor(screen),
  );

/** Any other program. Its input line is never found, so its messages hold. */
export const unknown: Kind = {
  name: 'unknown',
  isAgent: false,
  recognises: () => false,
  read: readUnknown,
  submit: shell.submit,
};
