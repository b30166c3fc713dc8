import { programName } from './invocation';
import type { Kind, UserKinds } from './kind';
import { promptReader } from './read/user-prompt';
import { LINE_AGENT } from './submit/style';

/** A kind from the config file: an agent with a line prompt. */
export function userKind(name: string, { command, prompt }: UserKinds[string]): Kind {
  return {
    name,
    isAgent: true,
    recognises: ({ program }) => program === programName(command),
    read: promptReader(new RegExp(prompt, 'u')),
    usesFlags: true,
    submit: LINE_AGENT,
  };
}
