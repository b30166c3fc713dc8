import type { Kind } from './kind';
import { readUnknown } from './read/unknown';

export const gemini: Kind = {
  name: 'gemini',
  isAgent: true,
  recognises: ({ program }) => /^gemini(-cli)?$/.test(program),
  read: readUnknown,
  // Gemini takes an Enter within 40 ms of a paste for a newline.
  submit: { paste: 'whole', enterGapMs: 80, interruptKey: 'Escape', commands: /^\s*[/!]/ },
};
