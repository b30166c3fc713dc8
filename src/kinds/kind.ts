import type { Hooks } from './hooks';
import type { Invocation } from './invocation';
import type { Reader } from './read/reading';
import type { ResumeStyle } from './resume';
import type { SubmitStyle } from './submit/style';

/** All that is particular to one program. Pure: a kind does no I/O and keeps no state. */
export interface Kind {
  name: string;
  /** A coding agent takes prose. Anything else may run what it is sent. */
  isAgent: boolean;
  recognises(invocation: Invocation): boolean;
  read: Reader;
  /** Whether `read` needs the terminal's flags, which cost a subprocess. */
  usesFlags?: boolean;
  submit: SubmitStyle;
  /** Without them, the screen alone says how a turn goes. */
  hooks?: Hooks;
  /** Without it, the program is only ever run again as it was. */
  resume?: ResumeStyle;
}

/** The `[kinds.NAME]` tables of the config file. */
export type UserKinds = Record<string, { command: string; prompt: string }>;
