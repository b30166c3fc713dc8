import type { Activity, Composer } from '../../protocol/agent';
import type { Screen } from '../../terminal/screen';
import type { Invocation } from '../invocation';
import type { StreamFacts } from './stream-facts';

/** What a screen says about a program's input line. */
export interface Reading {
  composer: Composer;
  activity: Activity;
  /** The text of a draft as it is drawn; null unless `composer` is `draft`. */
  draft: string | null;
  /** False when the screen collapses, scrolls or wraps the draft. Even when true, spaces at the end of
   * a line that the caret is not on may be missing. */
  draftComplete: boolean;
  /** The program still shows work of its own that outlasts the turn. */
  background: boolean;
  /** The evidence, as a phrase for people. It never quotes the screen. */
  reason: string;
  /** The screen rows that decided, both ends included. */
  rows: RowRange | null;
  /** What a dialog asks, as far as the screen shows it. */
  dialog?: Dialog;
  /** The error with which the screen says that the latest turn ended, where no hook says it. */
  failure?: string;
  /** The program keeps trying in spite of that `failure`, and would never end the turn. */
  retries?: boolean;
}

export interface Dialog {
  text: string;
  /** `keys` take the choice from where the highlight is now, and have tmux's names. */
  choices: { label: string; keys: string[] }[];
}

export interface RowRange {
  first: number;
  last: number;
}

/** A terminal's foreground program and flags. A recording or a remote worker has no such view. */
export interface ProcessView extends Invocation {
  /** They cost a subprocess, so they are looked up only where they could change the reading. */
  flags: TerminalFlags | null;
}

export interface TerminalFlags {
  /** ICANON: the kernel collects lines, so no line editor is reading. */
  canonical: boolean;
  echo: boolean;
}

export type Reader = (screen: Screen, facts: StreamFacts, process: ProcessView | null) => Reading;

/** A reading with no draft. */
export function reading(
  composer: Exclude<Composer, 'draft'>,
  activity: Activity,
  reason: string,
  rows: RowRange | null = null,
): Reading {
  return { composer, activity, draft: null, draftComplete: true, background: false, reason, rows };
}

export interface Draft {
  text: string;
  complete: boolean;
}

export function draftReading(
  { text, complete }: Draft,
  activity: Activity,
  reason: string,
  rows: RowRange,
): Reading {
  const base = reading('none', activity, reason, rows);
  return { ...base, composer: 'draft', draft: text, draftComplete: complete };
}

/** The rows around the cursor, for a reading that found no input line. */
export function nearCursor({ cursor, size }: Screen): RowRange {
  return { first: Math.max(0, cursor.y - 4), last: Math.min(size.rows - 1, cursor.y + 4) };
}

/** What a program last said of itself through OSC 7501. Given `app`, one that another left is ignored. */
export function reportedActivity({ programStatus }: Screen, app = ''): Activity | undefined {
  if (/(?:^|:)app=([^:]*)/.exec(programStatus ?? '')?.[1]?.startsWith(app) === false)
    return undefined;
  const state = /(?:^|:)state=(\w+)/.exec(programStatus ?? '')?.[1];
  switch (state) {
    case 'working':
    case 'blocked':
      return state;
    case 'idle':
    case 'done':
    case 'error':
      return 'idle';
    default:
      return undefined;
  }
}

/** The words that came with that report. */
export function reportedMessage({ programStatus }: Screen): string {
  return Buffer.from(/:msg=([^:]*)/.exec(programStatus ?? '')?.[1] ?? '', 'base64').toString();
}

/** The error with which a program says through OSC 7501 that its turn has ended. */
export function reportedFailure(screen: Screen): string | undefined {
  if (!/(?:^|:)state=error\b/.test(screen.programStatus ?? '')) return undefined;
  return reportedMessage(screen) || 'the agent has reported an error';
}
