// From the paste to the outcome: see it drawn, press Enter once, see it taken.
import type { Reading } from '../kinds/read/reading';
import { gapFor, patienceFor, takesBrackets, typingFor, wordingFor } from '../kinds/submit/paste';
import { showing } from '../kinds/submit/text-match';
import { NO_DRAFT, withText } from './draft';
import { write, type Outcome, type Step } from './events';
import { isAsking, noteWritten } from './input';
import { exitOf, isRunning, type Delivery } from './state';
import { expectTurn, isWarm, retractPrompt, submitPrompt } from './turns';

/** Ctrl+G, with which every line editor gives up a command that has been begun. */
const ABORT = '\x07';
const MAX_ENTERS = 3;
/** Enter runs the chosen row of a command menu, which is filtered only after the text is drawn. */
const MENU_MS = 400;

const DELIVERED: Outcome = { state: 'delivered', reason: null };
const unconfirmed = (reason: string): Outcome => ({ state: 'unconfirmed', reason });

type Pasted = NonNullable<Delivery['paste']>;

function wordingOf({ kind, message, text, note }: Delivery): string {
  return wordingFor(kind, { ...message, text: note ? `[${note}] ${text}` : text });
}

export function paste(step: Step, delivery: Delivery): void {
  const { state, now } = step;
  const { input, look } = state;
  const { kind, message } = delivery;
  const { paste, shown, enter } = typingFor(kind, wordingOf(delivery), look.bracketedPaste);
  const abort = input.isPrefixed && !kind.isAgent ? ABORT : '';
  write(step, { type: 'write', what: 'text', data: abort + paste });
  noteWritten(step, 'unseen');
  const isPaste = takesBrackets(kind, look.bracketedPaste);
  const draft = message.noEnter ? withText(NO_DRAFT, shown, isPaste) : undefined;
  Object.assign(input, { draft, isPartial: false, tail: '', isBlank: false, isPrefixed: false });

  const patienceMs = patienceFor(kind, paste);
  // What reads as a dialog may be only a redraw of a program that is still starting.
  const redrawMs = isWarm(state) ? 0 : 2 * (kind.submit.settleMs ?? 0);
  delivery.paste = { shown, enter, at: now, patienceMs, redrawMs };
  delivery.phase = { is: 'pasted' };
  delivery.deadline = now + patienceMs;
}

/** Goes on from a fresh look. Gives the outcome once there is one. */
export function advanceSubmit(step: Step, delivery: Delivery, pasted: Pasted): Outcome | undefined {
  const { state, now } = step;
  const { kind, phase, message } = delivery;
  const { reading } = state.look;
  const hasEnded = !isRunning(state) || state.look.kind.name !== kind.name;
  if (phase.is !== 'entered') {
    return hasEnded ? vetoed(delivery, 'the program ended') : beforeEnter(step, delivery, pasted);
  }
  if (hasEnded) {
    const wasAskedTo = !kind.isAgent || message.raw || exitOf(state)?.code === 0;
    return wasAskedTo ? DELIVERED : unconfirmed('the program ended just after the Enter');
  }
  if (isTaken(kind.isAgent, phase.draft, reading)) return DELIVERED;
  const mayRepeat = delivery.enters < MAX_ENTERS && kind.submit.enterGapMs > 0;
  if (mayRepeat && becameNewline(phase.draft, reading)) {
    noteWritten(step, 'shown');
    delivery.phase = { is: 'pasted' };
    delivery.deadline = now + pasted.patienceMs;
    return beforeEnter(step, delivery, pasted);
  }
  if (now < delivery.deadline) return undefined;
  return unconfirmed('Enter was pressed, and the input line did not let go of the text');
}

function vetoed({ enters }: Delivery, cause: string): Outcome {
  return unconfirmed(`${cause}, so Enter was not pressed${enters ? ' again' : ''}`);
}

function beforeEnter(step: Step, delivery: Delivery, pasted: Pasted): Outcome | undefined {
  const { state, now } = step;
  const { kind, phase, message } = delivery;
  const { reading, size } = state.look;
  if (isAsking(reading)) {
    const until = phase.is === 'hidden' ? phase.until : now + pasted.redrawMs;
    delivery.phase = { is: 'hidden', until };
    return now < until ? undefined : vetoed(delivery, 'a dialog opened after the paste');
  }
  const isDrawn = reading.composer === 'draft' && showing(kind, pasted.shown, size)(reading);
  if (isDrawn && message.noEnter) return DELIVERED;
  // A turn that the agent has begun by itself could raise an approval just as the Enter arrives.
  if (isDrawn && reading.activity === 'idle') {
    const opensMenu = kind.isAgent && reading.draft?.startsWith('/');
    const gapMs = gapFor(kind, now - pasted.at) + (opensMenu ? MENU_MS : 0);
    const until = phase.is === 'drawn' ? phase.until : now + gapMs;
    delivery.phase = { is: 'drawn', until };
    if (now >= until) pressEnter(step, delivery, pasted);
    return undefined;
  }
  delivery.phase = { is: 'pasted' };
  if (now < delivery.deadline) return undefined;
  if (isDrawn) return vetoed(delivery, 'a turn began after the paste');
  const isMixed = reading.composer === 'draft';
  return vetoed(
    delivery,
    isMixed ? 'the input line shows other text' : 'the paste was never drawn',
  );
}

function pressEnter(step: Step, delivery: Delivery, pasted: Pasted): void {
  const { message, text } = delivery;
  const prompt = wordingOf(delivery);
  if (delivery.enters++ > 0) retractPrompt(step);
  submitPrompt(step, { prompt, text, message: message.id, from: message.from ?? undefined });
  write(step, { type: 'write', what: 'enter', data: pasted.enter });
  noteWritten(step, 'entered');
  expectTurn(step, prompt);
  delivery.phase = { is: 'entered', draft: step.state.look.reading.draft };
  delivery.deadline = step.now + pasted.patienceMs;
}

function isTaken(isAgent: boolean, draft: string | null, reading: Reading): boolean {
  // A shell may ask for more of the command, but an agent that still shows a draft sent nothing.
  if (!isAgent) return reading.draft !== draft;
  if (reading.composer === 'draft') return false;
  return reading.composer !== 'none' || reading.activity !== 'idle';
}

/** Proof that the Enter was read and has sent nothing, so that another cannot reach a dialog. */
function becameNewline(before: string | null, { draft }: Reading): boolean {
  const endingOf = (text: string) => text.slice(text.trimEnd().length).split('\n').length;
  return before !== null && draft !== null && endingOf(draft) === endingOf(before) + 1;
}
