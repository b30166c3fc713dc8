import type { Kind } from './kind';
import { readUnknown } from './read/unknown';
import { shell } from './shell';

/** Any other program. Its input line is never found, so its messages hold. */
export const unknown: Kind = {
  name: 'unknown',
  isAgent: false,
  recognises: () => false,
  read: readUnknown,
  submit: shell.submit,
};
