// Which message is next, and whether it may go now.
import { takesBrackets } from '../kinds/submit/paste';
import { hidesText, pendingKeys, restorableDraft } from './input';
import { exitOf, isRunning, NEVER, type Action, type AgentState, type Queued } from './state';
import { activityOf, expectsStop, latestTurn } from './status';

/** Most commands are over by then, so a sender who is next in line stays to see. */
export const AFTERMATH_MS = 500;
/** Claude Code quits at a second Ctrl+C within 800 ms, so no draft is cleared sooner than this. */
export const BETWEEN_CLEARS_MS = 1000;
/** Turns of several minutes are the rule, so a hold for one is escalated this many times later. */
const WORKING_PATIENCE = 10;
/** The kind of a program that nothing recognises. */
const UNKNOWN = 'unknown';

export interface Hold {
  action: 'hold';
  reason: string;
  /** It should end in a moment, with nobody doing anything. */
  passing: boolean;
}

export type Verdict = { action: Action } | Hold;

const hold = (reason: string, passing = false): Hold => ({ action: 'hold', reason, passing });

/** Whom a message that is sent now is addressed to. Prose for an agent must never reach a shell. */
export function addressee(
  { look, launch }: AgentState,
  raw = false,
): Pick<Queued, 'kind' | 'orAgent'> {
  const { name, isAgent } = look.kind;
  if (isAgent) return { kind: name };
  if (launch.lastAgent !== undefined) return { kind: raw ? name : launch.lastAgent };
  return { kind: name, orAgent: launch.isLaunching || name === UNKNOWN };
}

/** Why the message is not for what has the terminal now, if it is not. */
function misaddressed({ look: { kind }, launch }: AgentState, message: Queued): string | undefined {
  if (!kind.isAgent && launch.lastAgent !== undefined && !message.raw) {
    if (launch.isLaunching) return `${launch.lastAgent} is still starting`;
    return `${launch.lastAgent} has exited, and only a --raw message goes to the shell`;
  }
  if (message.kind === kind.name || (message.orAgent && kind.isAgent)) return undefined;
  return `it was addressed to ${message.kind}, and ${kind.name} has the terminal`;
}

const isDue = (state: AgentState, message: Queued) =>
  !message.paused && !misaddressed(state, message);

/** A message that is paused, or is for a program that has left, is in the way of no other. */
export function nextMessage(state: AgentState): Queued | undefined {
  const { queue, delivery } = state;
  if (delivery?.paste) return delivery.message;
  return queue.find((it) => isDue(state, it)) ?? queue.find((it) => !it.paused) ?? queue[0];
}

/** It stops the running turn at once, although it waits for its place in the queue. */
export function interrupter(state: AgentState): Queued | undefined {
  return state.queue.find((it) => it.interrupt && !it.hasInterrupted && isDue(state, it));
}

/** Why nothing at all can be written now. */
function obstacle(state: AgentState, message: Queued, now: number): string | undefined {
  const { process, link, refusal } = state;
  if (!isRunning(state)) return `it ${exitOf(state) ? 'has exited' : 'is gone'}, until resumed`;
  if (process === 'ending') return 'it is being ended';
  return (
    link.obstacle ??
    (refusal?.id === message.id && now < refusal.until ? refusal.reason : undefined)
  );
}

/** What on the screen, or in the reports of a turn, stands in the way. */
function objection(state: AgentState, message: Queued, now: number): string | undefined {
  const { look, turns } = state;
  const { composer, reason } = look.reading;
  const activity = activityOf(state, now);
  const isBusy = activity === 'working';
  const interrupts = interrupter(state) !== undefined;
  const phase =
    now < turns.dueUntil || expectsStop(state, now) ? undefined : latestTurn(state)?.phase;
  if (composer === 'dialog') return `a dialog is open: ${reason}`;
  if (activity === 'blocked' || phase === 'blocked') return 'it is blocked, and needs a person';
  if (activity === 'starting') return 'it is still starting';
  if (composer === 'draft') {
    // The message would be left in the very place to which the draft must return.
    if (!message.aroundDraft || message.noEnter) return 'the input line holds a draft';
    if (!restorableDraft(state)) return 'the draft could not be put back for certain';
  }
  if (composer === 'none') {
    // A shell has no input line while a command runs.
    if (isBusy && interrupts && !look.kind.isAgent) return undefined;
    if (look.kind.name === UNKNOWN)
      return `${reason}: use "agents keys", --kind, or a [kinds] entry`;
    return `${isBusy ? 'it is working' : 'no input line is in sight'}: ${reason}`;
  }
  if (isBusy) return interrupts ? undefined : 'it is working';
  const isReported = phase === 'running' && !interrupts && !message.hasInterrupted;
  if (isReported) return 'it is working: it has reported a turn, and no end';
  return undefined;
}

export function verdictOn(state: AgentState, message: Queued, now: number): Verdict {
  const { look, turns, launch } = state;
  const { kind, reading } = look;
  if (message.paused) return hold(`${message.paused}. Let it go: agents continue ${state.address}`);
  const barred = obstacle(state, message, now);
  if (barred) return hold(barred, state.link.settling);
  const wrong = misaddressed(state, message);
  if (wrong) return hold(wrong, launch.isLaunching && launch.lastAgent !== undefined);
  const activity = activityOf(state, now);
  const keys = pendingKeys(state, now);
  const objected = objection(state, message, now);
  if (objected) {
    const justDelivered = now < state.deliveredAt + AFTERMATH_MS;
    return hold(objected, activity === 'starting' || keys === 'erasing' || justDelivered);
  }
  if (keys !== 'none') return hold('a key that a person pressed is not drawn yet', true);
  if (hidesText(state)) {
    return hold(
      'the input line may hold a draft that is not drawn: Enter or Ctrl+C there ends the doubt',
    );
  }
  if (message.leavesLines && !kind.isAgent && !takesBrackets(kind, look.bracketedPaste)) {
    return hold('the program takes no bracketed paste, so each line would be run');
  }
  const clears = activity === 'working' || reading.composer === 'draft';
  if (clears && kind.isAgent && now < state.clearedAt + BETWEEN_CLEARS_MS) {
    return hold('the input line was cleared a moment ago', true);
  }
  if (activity === 'working') return { action: 'interrupt' };
  if (now < turns.dueUntil) return hold('the turn of the last prompt has yet to show', true);
  // No stop follows an interrupt.
  if (expectsStop(state, now) && !message.hasInterrupted) {
    return hold('the end of the last turn has yet to be reported', true);
  }
  return { action: reading.composer === 'empty' ? 'deliver' : 'set-aside' };
}

/** When the hold of the next message has lasted long enough to need a person. */
export function escalatesAt({ next, look, escalateAfterMs }: AgentState): number {
  const patience = look.reading.activity === 'working' ? WORKING_PATIENCE : 1;
  return next ? next.since + escalateAfterMs * patience : NEVER;
}

/** Why the next message waits, unless it is going. */
export function holdOf(
  state: AgentState,
  now: number,
): (Hold & { escalated: boolean }) | undefined {
  const { delivery, borrowed } = state;
  const message = nextMessage(state);
  const isGoing = borrowed && delivery?.text && delivery.message.id === message?.id;
  const verdict = message && !isGoing ? verdictOn(state, message, now) : undefined;
  if (verdict?.action !== 'hold') return undefined;
  // Our own interrupt is part of what the screen shows.
  const passing = verdict.passing || !!(borrowed && message?.hasInterrupted);
  return { ...verdict, passing, escalated: now >= escalatesAt(state) };
}

/** Why any one held message waits. */
export function holdOfMessage(state: AgentState, message: Queued, now: number): Hold {
  if (message.paused || (isRunning(state) && misaddressed(state, message))) {
    const own = verdictOn({ ...state, link: {} }, message, now);
    if (own.action === 'hold') return own;
  }
  const first = holdOf(state, now);
  if (message.id === nextMessage(state)?.id) return first ?? hold('it is about to go', true);
  return hold(
    `an earlier message is first${first ? `: ${first.reason}` : ''}`,
    first?.passing ?? true,
  );
}
