import { opencodeHooks } from './hooks/opencode';
import type { Kind } from './kind';
import { readOpenCode } from './read/opencode';
import { opencodeResume } from './resume/opencode';

export const opencode: Kind = {
  name: 'opencode',
  isAgent: true,
  recognises: ({ program }) => /^opencode(-ai)?$/.test(program),
  read: readOpenCode,
  hooks: opencodeHooks,
  resume: opencodeResume,
  submit: { paste: 'whole', enterGapMs: 0, interruptKey: 'Escape', commands: /^\s*[/!]/ },
};
