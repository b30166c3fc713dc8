import { programName } from './invocation';
import type { Kind, UserKinds } from './kind';
import { readUnknown } from './read/unknown';

/** A kind from the config file: an agent with a line prompt. */
export function userKind(name: string, { command }: UserKinds[string]): Kind {
  return {
    name,
    isAgent: true,
    recognises: ({ program }) => program === programName(command),
    read: readUnknown,
    submit: { paste: 'whole', enterGapMs: 0, interruptKey: 'C-c', commands: /^\s*[/!]/ },
  };
}
