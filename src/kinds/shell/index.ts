import type { Kind } from '../kind';
import { LINE_EDITOR } from '../submit/style';
import { isInteractive, isShell } from './programs';
import { readShell } from './read';

/** Shells and REPLs. */
export const shell: Kind = {
  name: 'shell',
  isAgent: false,
  recognises: (invocation) => isShell(invocation) || isInteractive(invocation),
  read: readShell,
  usesFlags: true,
  submit: LINE_EDITOR,
};
