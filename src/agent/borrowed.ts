// While we type into the input line, a person's keys wait. Afterwards the line is handed back:
// first a draft that was set aside, then those keys, in order.
import { bracketed, gapFor, patienceFor, retyped, takesBrackets } from '../kinds/submit/paste';
import { showing } from '../kinds/submit/text-match';
import { INPUT_OVERHEAD_BYTES } from '../protocol/limits';
import { textOfDraft, type TypedDraft } from './draft';
import { hasFreshLook, write, type Step } from './events';
import { hidesText, isAsking, isLine, maySubmit, noteWritten } from './input';
import { followKeys } from './keys';
import { draftIsSetAside, sayLoss } from './notices';
import {
  isRunning,
  NEVER,
  type AgentState,
  type Borrowed,
  type SetAside,
  type Stroke,
} from './state';

/** A key that follows a dialog, or the key before it, sooner than this was not meant for it. */
const REACTION_MS = 300;
/** After this long a command counts as running on, and keys go to it as they would in any terminal. */
const COMMAND_MS = 1000;
/** Codex and Gemini CLI take an Enter that comes on the heels of other keys for a newline. */
const BEFORE_ENTER_MS = 200;
/** For a program to show what an Enter or an Esc has done, such as to raise an approval at once. */
const AFTER_ENTER_MS = 150;
/** OpenCode drops the keys that come before its first turn shows, but nobody waits longer than this. */
const TURN_MS = 5000;
/** A dialog that opens just as a draft is put back may swallow it, so one try is not enough. */
const MAX_PASTES = 3;
/** But it may as well have hidden the draft, which then shows a little after the line does. */
const REAPPEAR_MS = 1500;
/** For the caret to be drawn in its place, before the person's keys go on. */
const CARET_MS = 500;

export function keysAreLost(state: AgentState, cause: string): void {
  sayLoss(state, `keys typed during a message were dropped: ${cause}`);
}

export function borrowLine({ state, now }: Step, draft?: TypedDraft): void {
  const setAside = draft && { draft, phase: 'waiting' as const, until: 0, pastes: 0, pastedAt: 0 };
  const times = { since: now, turnBy: 0, notBefore: 0, awareAt: NEVER };
  state.borrowed = { kind: state.look.kind, keys: [], size: 0, setAside, ...times };
}

/** We have written all that we had to. After `leavesText`, a held Enter would submit ours too. */
export function endOfWriting({ state, now }: Step, { leavesText }: { leavesText: boolean }): void {
  if (state.borrowed)
    Object.assign(state.borrowed, { turnBy: now + TURN_MS, isShared: leavesText });
}

/** Whether keys that come now may have to wait. If not, they are written before anything else. */
export function holdsKeys(state: AgentState, now: number): boolean {
  return state.borrowed !== undefined && now < state.borrowed.awareAt && isRunning(state);
}

export function holdKeys(step: Step, strokes: Stroke[]): void {
  const { state, now } = step;
  const { borrowed } = state;
  const isFree = borrowed?.isCaughtUp && borrowed.keys.length === 0 && !strokes.some(maySubmit);
  if (!borrowed || isFree) return pass(step, strokes);
  borrowed.keys = [...borrowed.keys, ...strokes.map((stroke) => ({ ...stroke, at: now }))];
  borrowed.size += strokes.reduce((sum, { bytes }) => sum + bytes.length + INPUT_OVERHEAD_BYTES, 0);
  borrowed.isSaid ||= now - borrowed.since > COMMAND_MS;
  if (borrowed.awareAt < NEVER) borrowed.awareAt = Math.max(borrowed.awareAt, now + REACTION_MS);
}

function pass(step: Step, strokes: Stroke[]): void {
  write(step, { type: 'write', what: 'keys', data: strokes.map(({ bytes }) => bytes).join('') });
  followKeys(step, strokes);
}

export function handBack(step: Step): void {
  const { state, now } = step;
  const { borrowed, look, turns } = state;
  if (!borrowed || state.delivery) return;
  const { kind } = borrowed;
  const hasWork = () => borrowed.keys.length > 0 || borrowed.setAside !== undefined;
  if (!isRunning(state) || (kind.isAgent && kind.name !== look.kind.name)) {
    if (borrowed.setAside) sayLoss(state, draftIsSetAside(state));
    if (borrowed.keys.length > 0) keysAreLost(state, 'the program ended');
    return void (state.borrowed = undefined);
  }
  if (borrowed.turnBy > 0) {
    if (now < Math.min(borrowed.turnBy, turns.dueUntil)) return;
    borrowed.turnBy = 0;
    if (kind.isAgent && hasWork())
      borrowed.notBefore = Math.max(borrowed.notBefore, now + AFTER_ENTER_MS);
    step.isStirred = true;
  }
  if (now < borrowed.notBefore) return;
  if (hasWork() && !hasFreshLook(step)) return;
  if (borrowed.setAside) putBack(step, borrowed, borrowed.setAside);
  if (!borrowed.setAside && borrowed.keys.length > 0 && step.isFresh) passNext(step, borrowed);
  if (!hasWork() && now >= borrowed.notBefore) state.borrowed = undefined;
}

/** Says whether the line is as wanted. While it is not, new keys come to go to what is in its place. */
function awaitLine(
  { state, now }: Step,
  borrowed: Borrowed,
  isWanted: boolean,
  orCommand = false,
): boolean {
  const { kind, reading } = state.look;
  const patientUntil = (borrowed.missingSince ??= now) + COMMAND_MS;
  const isCommand = orCommand && !kind.isAgent && reading.activity === 'working';
  if (isWanted || (isCommand && now >= patientUntil)) {
    Object.assign(borrowed, { missingSince: undefined, awareAt: NEVER });
    return true;
  }
  const hasKeys = borrowed.keys.length > 0;
  if (isAsking(reading)) {
    borrowed.awareAt = Math.min(borrowed.awareAt, now + (hasKeys ? REACTION_MS : 0));
    borrowed.isSaid ||= hasKeys;
  } else if (!isCommand) {
    // A line that is merely out of sight is often back with the next frame.
    borrowed.awareAt = Math.min(borrowed.awareAt, patientUntil);
  }
  return false;
}

/** What this key does shows only later, and may be a dialog. */
const acts = (stroke: Stroke) =>
  maySubmit(stroke) || (stroke.type === 'key' && stroke.name === 'Escape');

/** Passes on one key that acts, or else all that come before the next such key. */
function passNext(step: Step, borrowed: Borrowed): void {
  const { state, now } = step;
  const { keys, isShared, kind } = borrowed;
  const [first] = keys;
  const hasLine = isLine(state.look.reading);
  if (!first || !awaitLine(step, borrowed, hasLine, true)) return;
  if (isShared && maySubmit(first)) {
    borrowed.keys = [];
    return keysAreLost(state, 'Enter would have sent the message with them');
  }
  // A command that runs on gets them as type-ahead, all at once.
  const stop = hasLine || isShared ? keys.findIndex(acts) : -1;
  const count = stop < 0 ? keys.length : Math.max(stop, 1);
  borrowed.keys = keys.slice(count);
  pass(step, keys.slice(0, count));
  const [next] = borrowed.keys;
  if (next && acts(first)) {
    Object.assign(borrowed, {
      notBefore: now + Math.min(AFTER_ENTER_MS, next.at - first.at),
      turnBy: now + TURN_MS,
    });
  } else if (!acts(first) && kind.isAgent) {
    Object.assign(borrowed, { notBefore: now + BEFORE_ENTER_MS, isCaughtUp: true });
  }
  if (next) step.effects.push({ type: 'look' });
}

/** One step of putting a draft back: wait for an empty line, paste, see it drawn, move the caret. */
function putBack(step: Step, borrowed: Borrowed, setAside: SetAside): void {
  const { state, now } = step;
  const { look, input } = state;
  const { kind } = borrowed;
  const { draft, phase, until, pastes } = setAside;
  const isBack = isLine(look.reading) && showing(kind, textOfDraft(draft), look.size)(look.reading);
  const isEmpty = isLine(look.reading) && look.reading.composer === 'empty' && !hidesText(state);
  const go = (changes: Partial<SetAside>) => void (borrowed.setAside = { ...setAside, ...changes });
  const again = (changes: Partial<SetAside>) =>
    putBack(step, borrowed, (borrowed.setAside = { ...setAside, ...changes }));
  const finish = (isDone: boolean) => {
    borrowed.setAside = undefined;
    if (!isDone) return sayLoss(state, draftIsSetAside(state));
    // With no paste, the person has typed the same again.
    if (pastes > 0) Object.assign(input, { draft, isPartial: false, written: 'shown' });
  };
  if (look.kind.name !== kind.name) return finish(false);

  if (phase === 'moved')
    return look.drawnAt > input.writtenAt || now >= until ? finish(true) : undefined;
  if (phase === 'waiting' && !awaitLine(step, borrowed, isEmpty || isBack)) return;
  if (isBack) {
    if (pastes === 0 || draft.after === '') return finish(true);
    // Gemini CLI and OpenCode let keys overtake a paste, so the caret moves only after it.
    const drawingMs = phase === 'pasted' ? now - setAside.pastedAt : 0;
    if (phase !== 'drawn') return again({ phase: 'drawn', until: now + gapFor(kind, drawingMs) });
    if (now < until) return;
    write(step, { type: 'press', key: 'Left', times: Array.from(draft.after).length });
    noteWritten(step, 'shown');
    return go({ phase: 'moved', until: now + CARET_MS });
  }
  if (isAsking(look.reading) || phase === 'drawn') return again({ phase: 'waiting' });
  if (phase === 'waiting' && pastes > 0)
    return go({ phase: 'reappearing', until: now + REAPPEAR_MS });
  if (phase !== 'waiting' && now < until) return;
  if (phase === 'pasted' || pastes === MAX_PASTES) return finish(false);
  if (!isEmpty) return again({ phase: 'waiting' });
  const data = keysFor(draft, takesBrackets(kind, look.bracketedPaste));
  write(step, { type: 'write', what: 'text', data });
  noteWritten(step, 'unseen');
  Object.assign(input, { tail: '', isBlank: textOfDraft(draft).trim() === '' });
  go({ phase: 'pasted', until: now + patienceFor(kind, data), pastes: pastes + 1, pastedAt: now });
}

function keysFor({ earlier, before, after }: TypedDraft, brackets: boolean): string {
  const start = earlier.map(({ typed, pasted }) => retyped(typed, brackets) + bracketed(pasted));
  return start.join('') + retyped(before + after, brackets);
}

/** The times at which the handing back goes on, although nothing has been drawn. */
export function borrowedTimes({ turnBy, notBefore, missingSince, setAside }: Borrowed): number[] {
  return [turnBy, notBefore, (missingSince ?? 0) + COMMAND_MS, setAside?.until ?? 0];
}
