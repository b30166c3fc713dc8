// What goes into a step, and what comes out of it.
import type { Report } from '../kinds/hooks';
import type { Happening } from '../protocol/events';
import type { AgentState, Link, Look, Outcome, Queued, Stroke } from './state';

export type AgentEvent =
  /** `isFresh`: the process was looked at too, just now. Only such a look allows a write of ours. */
  | { type: 'look'; look: Look; isFresh?: boolean }
  /** A person's input. The runner has written it already, unless `holdsKeys` said not to. */
  | { type: 'keys'; strokes: Stroke[]; unfinishedUntil: number; isWritten: boolean }
  | { type: 'report'; report: Report }
  | { type: 'queue'; queue: Queued[]; escalateAfterMs: number }
  /** The answers to the effects `reserve` and `save-prompt`. */
  | { type: 'stored'; text: string; note?: string }
  | { type: 'refused'; reason: string; isFinal: boolean }
  | { type: 'write-failed'; what: Written; reason: string }
  | { type: 'link'; link: Link }
  | { type: 'hooked'; kind?: string }
  | { type: 'connecting'; kind?: string }
  | { type: 'loading'; isLoading: boolean }
  | { type: 'renamed'; address: string }
  | { type: 'notice'; text: string | null }
  | { type: 'seen' }
  /** Somebody has asked for the process to end, or that has failed. */
  | { type: 'ending'; isEnding: boolean }
  /** `shutdown`: the broker has ended it, on its own way out. */
  | { type: 'exit'; code: number | null; isShutdown: boolean }
  /** Nothing is known of the process any more. `lostTurn` says why an open turn has failed with it. */
  | { type: 'gone'; lostTurn?: string }
  /** Another broker goes on from this state. */
  | { type: 'restored' }
  | { type: 'deadline' };

export type Written = 'text' | 'enter' | 'keys';

export type { Outcome };

export type Effect =
  /** `keys` are a person's, with one byte in each character. The rest is text. */
  | { type: 'write'; what: Written; data: string }
  | { type: 'press'; key: string; times: number }
  /** Asks for a fresh look. */
  | { type: 'look' }
  /** Stores that a delivery may begin at any moment, so that no crash can lead to a second. */
  | { type: 'reserve'; id: string; setAside?: string }
  | { type: 'unreserve'; id: string }
  | { type: 'save-prompt'; id: string; prompt: string }
  | { type: 'begin'; id: string; setAside?: string }
  | { type: 'finish'; id: string; outcome: Outcome; note?: string }
  | { type: 'pause'; ids: string[]; reason: string }
  /** A person has pressed Enter on a prompt, and the turn has yet to show. */
  | { type: 'submitting' }
  | { type: 'announce'; happening: Happening };

/** One step under way. Each subject changes `state`, which is the step's own copy, and adds effects. */
export interface Step {
  readonly state: AgentState;
  readonly now: number;
  readonly effects: Effect[];
  /** The look in `state` was taken just now, and nothing has been written since. */
  isFresh: boolean;
  /** Something may have changed that only a fresh look can settle. */
  isStirred: boolean;
}

export function write(step: Step, effect: Effect & { type: 'write' | 'press' }): void {
  step.effects.push(effect);
  step.isFresh = step.isStirred = false;
}

/** Whether the look can be acted on. If not, and there is cause, a fresh one is asked for. */
export function hasFreshLook(step: Step): boolean {
  if (!step.isFresh && step.isStirred) step.effects.push({ type: 'look' });
  return step.isFresh;
}

export function announce({ effects }: Step, happening: Happening): void {
  effects.push({ type: 'announce', happening });
}
