import type { Kind } from './kind';
import { isInteractive, isShell } from './read/shell/programs';
import { readShell } from './read/shell/shell';
import { LINE_EDITOR } from './submit/style';

/** Shells and REPLs. */
export const shell: Kind = {
  name: 'shell',
  isAgent: false,
  recognises: (invocation) => isShell(invocation) || isInteractive(invocation),
  read: readShell,
  usesFlags: true,
  submit: LINE_EDITOR,
};
