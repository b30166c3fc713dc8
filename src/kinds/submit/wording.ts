import type { Kind } from '../kind';

/** A leading space would not do: Claude Code runs the command all the same. */
const DEFUSER = '[message] ';

export interface Wording {
  text: string;
  from: string | null;
  raw?: boolean;
}

/** A message as it is typed into a program of this kind. */
export function wordingFor({ isAgent, submit }: Kind, { text, from, raw }: Wording): string {
  if (!isAgent || raw) return text;
  const defuser = submit.commands?.test(text) ? DEFUSER : '';
  // The space closes the picker that `@` or `$` opens, and keeps `\` from escaping the Enter.
  return `${from === null ? defuser : `[from ${from}] `}${text} `;
}
