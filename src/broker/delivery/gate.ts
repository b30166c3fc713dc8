// Whether a message may go now. Pure.
import type { Reading } from '../../kinds/read/reading';
import { unknown } from '../../kinds/unknown';
import { misaddressed, type Addressee, type Occupants } from './addressing';
import type { Message } from './message';

/** All that the gate knows of an agent at one moment. */
export interface Situation extends Occupants {
  reading: Reading;
  /** Why nothing at all can be written, or the screen cannot be trusted. */
  obstacle?: string;
  /** The obstacle should be gone in a moment. */
  settling?: boolean;
  /** What the keys that a person has pressed, and that are not yet drawn, could do to the line. */
  keys: 'none' | 'adding' | 'erasing';
  /** What is known of the latest turn, apart from the screen. */
  turn: 'none' | 'due' | 'running' | 'blocked' | 'ending';
  /** A message went a moment ago, so the screen is about to change. */
  justDelivered: boolean;
  /** Whether a line break can be typed without submitting the line. */
  takesLines: boolean;
  /** Whether the draft could be put back exactly. Asked only of a draft. */
  restorable: () => boolean;
}

export type Asked = Addressee & Pick<Message, 'text' | 'raw' | 'noEnter' | 'aroundDraft'>;

/** Whether a running turn is to be stopped, or one has been stopped for this message. */
export type Interrupt = 'no' | 'due' | 'done';

export interface Hold {
  action: 'hold';
  reason: string;
  /** It should end in a moment, with nobody doing anything. */
  passing: boolean;
}

export type Verdict = { action: 'deliver' | 'interrupt' | 'set-aside' } | Hold;

const hold = (reason: string, passing = false): Hold => ({ action: 'hold', reason, passing });

/** What on the screen, or in the reports of a turn, stands in the way. */
function objection(now: Situation, message: Asked, interrupt: Interrupt): string | undefined {
  const { composer, activity, reason } = now.reading;
  const isBusy = activity === 'working';
  if (composer === 'dialog') return `a dialog is open: ${reason}`;
  if (activity === 'blocked' || now.turn === 'blocked') return 'it is blocked, and needs a person';
  if (activity === 'starting') return 'it is still starting';
  if (composer === 'draft') {
    if (!message.aroundDraft) return 'the input line holds a draft';
    if (!now.restorable()) return 'the draft could not be put back for certain';
  }
  if (composer === 'none') {
    // A shell has no input line while a command runs.
    if (isBusy && interrupt === 'due' && !now.kind.isAgent) return undefined;
    if (now.kind.name === unknown.name)
      return `${reason}: use "agents keys", --kind, or a [kinds] entry`;
    return `${isBusy ? 'it is working' : 'no input line is in sight'}: ${reason}`;
  }
  if (isBusy) return interrupt === 'due' ? undefined : 'it is working';
  const isReported = now.turn === 'running' && interrupt === 'no';
  return isReported ? 'it is working: it has reported a turn, and no end' : undefined;
}

export function decide(now: Situation, message: Asked, interrupt: Interrupt): Verdict {
  const barred = now.obstacle ?? misaddressed(now, message);
  if (barred) return hold(barred, now.settling);
  const { composer, activity } = now.reading;
  const objected = objection(now, message, interrupt);
  if (objected) {
    return hold(objected, activity === 'starting' || now.keys === 'erasing' || now.justDelivered);
  }
  if (now.keys !== 'none') return hold('a key that a person pressed is not drawn yet', true);
  if (message.noEnter && !now.takesLines && message.text.includes('\n')) {
    return hold('the program takes no bracketed paste, so each line would be run');
  }
  if (activity === 'working') return { action: 'interrupt' };
  if (now.turn === 'due') return hold('the turn of the last prompt has yet to show', true);
  // No stop follows an interrupt.
  if (now.turn === 'ending' && interrupt !== 'done') {
    return hold('the end of the last turn has yet to be reported', true);
  }
  if (composer === 'empty') return { action: 'deliver' };
  // The message would be left in the very place to which the draft must return.
  return message.noEnter ? hold('the input line holds a draft') : { action: 'set-aside' };
}
