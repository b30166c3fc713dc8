import type { Kind } from './kind';
import { readUnknown } from './read/unknown';

export const opencode: Kind = {
  name: 'opencode',
  isAgent: true,
  recognises: ({ program }) => /^opencode(-ai)?$/.test(program),
  read: readUnknown,
  submit: { paste: 'whole', enterGapMs: 0, interruptKey: 'Escape', commands: /^\s*[/!]/ },
};
