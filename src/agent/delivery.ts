// Takes one message at a time from the open gate to its outcome. Whatever the gate has allowed is
// first stored, and is done only if a fresh look still allows it.
import { patienceFor } from '../kinds/submit/paste';
import type { Presses } from '../kinds/submit/style';
import { borrowLine, endOfWriting } from './borrowed';
import { textOfDraft } from './draft';
import { announce, hasFreshLook, write, type AgentEvent, type Outcome, type Step } from './events';
import { interrupter, nextMessage, verdictOn } from './gate';
import { isAsking, noteWritten, restorableDraft } from './input';
import {
  isRunning,
  NEVER,
  type AgentState,
  type Delivery,
  type Phase,
  type Pressing,
} from './state';
import { advanceSubmit, paste } from './submit';

/** Claude Code puts an interrupted prompt back a moment after it has gone idle. */
const PROMPT_RETURN_MS = 300;
/** Nothing tells us when a full disk has room again. */
const RETRY_MS = 2000;
/** Each delivery waits for the disk, so few can end while an earlier one's end is being stored. */
const KEPT_ENDS = 4;
const NOT_CLEARED: Outcome = {
  state: 'unconfirmed',
  reason: 'the draft could not be set aside, so nothing was pasted',
};

/** Begins with the next message, if the gate is open for it. */
export function startDelivery(step: Step): void {
  const { state, now, effects } = step;
  const message = nextMessage(state);
  if (message?.id !== state.next?.id) state.next = message && { id: message.id, since: now };
  if (!message || state.delivery || state.borrowed) return;
  const { action } = verdictOn(state, message, now);
  if (action === 'hold') return;
  const draft = action === 'set-aside' ? restorableDraft(state) : undefined;
  const phase: Phase = { is: action === 'interrupt' ? 'checking' : 'reserving', action, draft };
  state.delivery = { message, kind: state.look.kind, phase, deadline: NEVER, text: '', enters: 0 };
  const setAside = draft && textOfDraft(draft);
  effects.push(
    action === 'interrupt' ? { type: 'look' } : { type: 'reserve', id: message.id, setAside },
  );
}

/** The mailbox has stored what a delivery asked it to, or could not. */
export function followStore(step: Step, event: AgentEvent & { type: 'stored' | 'refused' }): void {
  const { state, now } = step;
  const { delivery } = state;
  if (!delivery) return;
  const { phase, message } = delivery;
  if (event.type === 'refused') {
    const until = event.isFinal ? NEVER : now + RETRY_MS;
    if (phase.is === 'reserving') state.refusal = { id: message.id, reason: event.reason, until };
    end(step);
  } else if (phase.is === 'saving-prompt') {
    delivery.phase = { ...phase, is: 'prompt-saved' };
  } else if (phase.is === 'reserving') {
    delivery.phase = { ...phase, is: 'checking' };
    delivery.text = event.text;
    delivery.note = delivery.kind.isAgent && !message.raw ? event.note : undefined;
  }
}

export function advanceDelivery(step: Step): void {
  const { state, now, effects } = step;
  const { delivery, look } = state;
  if (!delivery) return;
  const { phase, kind, message } = delivery;
  if (phase.is === 'reserving' || phase.is === 'saving-prompt' || !hasFreshLook(step)) return;
  const { composer, activity, draft } = look.reading;
  switch (phase.is) {
    case 'checking':
      return begin(step, delivery, phase);
    case 'interrupting': {
      const hasStopped = pressUntil(
        step,
        delivery,
        phase,
        kind.submit.interrupt,
        activity === 'idle',
      );
      if (hasStopped === undefined) return;
      if (!hasStopped || !phase.wasEmpty || !kind.isAgent) return end(step);
      Object.assign(delivery, {
        phase: { is: 'awaiting-prompt' },
        deadline: now + PROMPT_RETURN_MS,
      });
      return advanceDelivery(step);
    }
    case 'awaiting-prompt':
      if (!isRunning(state) || !state.queue.some(({ id }) => id === message.id)) return end(step);
      if (draft === null) return now < delivery.deadline ? undefined : end(step);
      Object.assign(delivery, { phase: { is: 'saving-prompt', prompt: draft }, deadline: NEVER });
      return void effects.push({ type: 'save-prompt', id: message.id, prompt: draft });
    case 'prompt-saved': {
      const isUnchanged =
        look.kind.name === kind.name && activity === 'idle' && draft === phase.prompt;
      return isUnchanged && isRunning(state) ? clear(step, delivery, 'end') : end(step);
    }
    case 'clearing': {
      const isFree = composer === 'empty' && activity === 'idle';
      const isCleared = pressUntil(step, delivery, phase, kind.submit.clear, isFree);
      if (isCleared === undefined) return;
      if (phase.then === 'end') return end(step);
      return isCleared ? paste(step, delivery) : end(step, NOT_CLEARED);
    }
    default: {
      const outcome = delivery.paste && advanceSubmit(step, delivery, delivery.paste);
      if (outcome) end(step, outcome);
    }
  }
}

function begin(
  step: Step,
  delivery: Delivery,
  planned: Phase & { is: 'reserving' | 'checking' },
): void {
  const { state, now, effects } = step;
  const { look } = state;
  const { id } = delivery.message;
  const { action } = planned;
  const message = nextMessage(state);
  const draft = action === 'set-aside' ? restorableDraft(state) : undefined;
  const setAside = draft && textOfDraft(draft);
  const isAllowed = message?.id === id && verdictOn(state, message, now).action === action;
  const isAsPlanned =
    look.kind.name === delivery.kind.name &&
    setAside === (planned.draft && textOfDraft(planned.draft));
  if (!isAllowed || !isAsPlanned) {
    if (action !== 'interrupt') effects.push({ type: 'unreserve', id });
    return end(step);
  }
  borrowLine(step, draft);
  if (action !== 'interrupt') {
    effects.push({ type: 'begin', id, setAside });
    return action === 'deliver' ? paste(step, delivery) : clear(step, delivery, 'paste');
  }
  const spent = [id, interrupter(state)?.id];
  state.queue = state.queue.map((it) =>
    spent.includes(it.id) ? { ...it, hasInterrupted: true } : it,
  );
  const wasEmpty = look.reading.composer === 'empty';
  const pressed = pressFirst(step, delivery, delivery.kind.submit.interrupt);
  delivery.phase = { is: 'interrupting', wasEmpty, ...pressed };
}

function clear(step: Step, delivery: Delivery, then: 'paste' | 'end'): void {
  delivery.phase = {
    is: 'clearing',
    then,
    ...pressFirst(step, delivery, delivery.kind.submit.clear),
  };
  step.state.clearedAt = step.now;
  noteWritten(step, 'erased');
}

function pressFirst(step: Step, delivery: Delivery, { key }: Presses): Pressing {
  write(step, { type: 'press', key, times: 1 });
  delivery.deadline = step.now + patienceFor(delivery.kind, '');
  return { count: 1, at: step.now };
}

/** Presses the key again where that is due. Once it is known, says whether the key had its effect. */
function pressUntil(
  step: Step,
  delivery: Delivery,
  phase: Extract<Phase, Pressing>,
  { key, atMost, gapMs }: Presses,
  isDone: boolean,
): boolean | undefined {
  const { state, now } = step;
  const { kind, reading, drawnAt } = state.look;
  if (!isRunning(state) || kind.name !== delivery.kind.name || isAsking(reading)) return false;
  if (isDone) return true;
  if (now >= delivery.deadline) return false;
  // A program that has drawn nothing has yet to read the last press.
  if (phase.count >= atMost || drawnAt <= phase.at || now < phase.at + gapMs) return undefined;
  write(step, { type: 'press', key, times: 1 });
  delivery.phase = { ...phase, count: phase.count + 1, at: now };
  return undefined;
}

/** Without an outcome, the message stays in the queue. */
function end(step: Step, outcome?: Outcome): void {
  const { state, now, effects } = step;
  const { delivery } = state;
  state.delivery = undefined;
  if (!delivery) return;
  const { id, from, noEnter } = delivery.message;
  state.ended = [...(state.ended ?? []), { id, outcome }].slice(-KEPT_ENDS);
  const isDelivered = outcome?.state === 'delivered';
  endOfWriting(step, { leavesText: !!delivery.paste && (!isDelivered || !!noEnter) });
  if (!outcome) return;
  if (delivery.paste && !noEnter) state.deliveredAt = now;
  if (isDelivered && !noEnter) state.input.written = 'nothing';
  state.queue = state.queue.filter((it) => it.id !== id);
  effects.push({ type: 'finish', id, outcome, note: isDelivered ? delivery.note : undefined });
  const { reason } = outcome;
  announce(
    step,
    reason
      ? { type: 'unconfirmed', message: id, from, reason }
      : { type: 'delivered', message: id, from },
  );
}

/** For a new broker: what came of a message that is stored as being delivered, if that is known. */
export function deliveryOf(
  { delivery, borrowed, ended }: AgentState,
  id: string,
): 'held' | 'delivering' | Outcome | undefined {
  if (delivery?.message.id === id) return borrowed && delivery.text ? 'delivering' : 'held';
  const last = ended?.findLast((each) => each.id === id);
  return last && (last.outcome ?? 'held');
}

/** A new broker has not heard what the old one asked the mailbox, so that is begun again. */
export function dropUnwritten(step: Step): void {
  const phase = step.state.delivery?.phase.is;
  if (phase === 'reserving' || phase === 'checking' || phase === 'saving-prompt') end(step);
}

/** The times at which a delivery looks again, although nothing has been drawn. */
export function deliveryTimes({ kind, phase, deadline }: Delivery): number[] {
  if (phase.is === 'interrupting') return [deadline, phase.at + kind.submit.interrupt.gapMs];
  if (phase.is === 'clearing') return [deadline, phase.at + kind.submit.clear.gapMs];
  return 'until' in phase ? [deadline, phase.until] : [deadline];
}
