import type { Kind } from './kind';
import { readUnknown } from './read/unknown';

export const claude: Kind = {
  name: 'claude',
  isAgent: true,
  recognises: ({ program }) => /^claude(-code)?$/.test(program),
  read: readUnknown,
  submit: {
    paste: 'lines',
    enterGapMs: 0,
    interruptKey: 'Escape',
    commands: /^\s*([/!]|(exit|quit)\s*$)/,
  },
};
