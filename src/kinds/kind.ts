import type { HooksDescription } from './described-hooks';
import type { Hooks } from './hooks';
import type { Invocation } from './invocation';
import type { ScreenDescription } from './read/described';
import type { Reader } from './read/reading';
import type { ResumeStyle } from './resume';
import type { SubmitStyle } from './submit/style';

/** All that is particular to one program. Pure: a kind does no I/O and keeps no state. */
export interface Kind {
  name: string;
  /** The program that starts it, and the version of that which was tested. */
  command?: string;
  tested?: string;
  /** The option that chooses its model. */
  modelOption?: string;
  /** Whether it runs tools without asking, which makes it as good as a shell. Unset if unknown. */
  approvesTools?: boolean;
  /** The arguments that make it ask, if it does not by itself. */
  askArgs?: string[];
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

/** A kind as data, built in or from the config file. docs/manifests.md describes each field. */
export interface Manifest extends ScreenDescription {
  /** The program's name, and then others that its process may have. */
  command?: string[];
  /** The version that the manifest was tested with. */
  tested?: string;
  /** Whether it runs tools without asking, unless it is set up otherwise. */
  approvesTools?: boolean;
  askArgs?: string[];
  modelOption?: string;
  submit?: Partial<SubmitStyle>;
  /** Code, for what a description cannot say. `false` drops what an extended kind has. */
  hooks?: HooksDescription | Hooks | false;
  resume?: Partial<ResumeStyle> | false;
}

/** The `[kinds.NAME]` tables of the config file. */
export type UserKinds = Record<string, Manifest & { extends?: string }>;
