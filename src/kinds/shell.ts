import type { Kind } from './kind';
import { isInteractive, isShell } from './read/shell/programs';
import { readShell } from './read/shell/shell';

/** Shells and REPLs. */
export const shell: Kind = {
  name: 'shell',
  isAgent: false,
  recognises: (invocation) => isShell(invocation) || isInteractive(invocation),
  read: readShell,
  usesFlags: true,
  submit: { paste: 'whole', enterGapMs: 0, interruptKey: 'C-c', commands: null },
};
