import type { Kind } from './kind';
import { readUnknown } from './read/unknown';

export const codex: Kind = {
  name: 'codex',
  isAgent: true,
  recognises: ({ program }) => /^codex(-(x86_64|aarch64)-.+)?$/.test(program),
  read: readUnknown,
  submit: { paste: 'whole', enterGapMs: 0, interruptKey: 'Escape', commands: /^\s*[/!]/ },
};
