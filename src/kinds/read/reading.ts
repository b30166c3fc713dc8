import type { Activity, Composer } from '../../protocol/agent';
import type { StreamFacts } from './stream-facts';

/** What a screen says about a program's input line. */
export interface Reading {
  composer: Composer;
  activity: Activity;
  /** The text of a draft as it is drawn; null unless `composer` is `draft`. */
  draft: string | null;
  /** False when the screen collapses, scrolls or wraps the draft, so that `draft` may not be exact. */
  draftComplete: boolean;
  /** The program still shows work of its own that outlasts the turn. */
  background: boolean;
  /** The evidence, as a phrase for people. It never quotes the screen. */
  reason: string;
  /** The screen rows that decided, both ends included. */
  rows: RowRange | null;
}

export interface RowRange {
  first: number;
  last: number;
}

/** What the system knows about a terminal. A recording or a remote worker has no such view. */
export interface ProcessView {
  /** The name of the program in the foreground, such as `bash` or `sleep`. */
  program: string;
  /** Whether that is the kind's own program, and not a command that it ran. */
  own: boolean;
  /** ICANON: the kernel collects lines, so no line editor is reading. */
  canonical: boolean;
  echo: boolean;
}

export type Reader = (facts: StreamFacts, process: ProcessView | null) => Reading;

/** A reading with no draft. */
export function reading(
  composer: Exclude<Composer, 'draft'>,
  activity: Activity,
  reason: string,
  rows: RowRange | null = null,
): Reading {
  return { composer, activity, draft: null, draftComplete: true, background: false, reason, rows };
}
