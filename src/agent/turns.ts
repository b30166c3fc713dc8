// Keeps the ledger in step with the screen, the keys and the reports, and announces each turn.
import type { Report } from '../kinds/hooks';
import { isCommand } from '../kinds/submit/paste';
import type { EndedTurn } from '../protocol/events';
import { announce, type Step } from './events';
import { advance, isOpen, type LedgerEvent, type Submitted, type Turn } from './ledger';
import { isRunning, NEVER, type AgentState, type Look } from './state';
import {
  activityOf,
  expectsStop,
  hasHooks,
  isInTurn,
  latestTurn,
  openTurn,
  reportsTurns,
  settlesAt,
} from './status';

/** An agent says that it is blocked before it draws the dialog: Codex, by up to a second. */
const DIALOG_DUE_MS = 2500;
/** Claude Code ignores a key that comes on the heels of its dialog. */
const DIALOG_GUARD_MS = 500;
/** A dialog that a person has just answered takes a moment to go, and seconds in a busy agent. */
const ANSWERED_MS = { agent: 8000, other: 750 };
/** Until its first prompt, an agent may show this much work of its own, such as starting servers. */
const START_UP_MS = 30_000;
/** A program that has drawn nothing for this long after an Enter had yet to read it. */
const STALLED_MS = 1000;
/** A command that ends sooner after its report may have been `agents report` alone. */
const RAN_ON_MS = 1500;

export function isWarm({ launch, look }: AgentState): boolean {
  return launch.warmPid === look.pid;
}

function apply({ state: { turns }, now }: Step, event: LedgerEvent): void {
  turns.ledger = advance(turns.ledger, event);
  if (event.type !== 'settle') turns.stirredAt = now;
}

/** A prompt is being submitted: a message, or a person's draft as the screen shows it. */
export function submitPrompt(step: Step, submitted: Submitted): void {
  const { state } = step;
  const { turns, launch, look } = state;
  const { prompt, message } = submitted;
  const isProse = prompt !== undefined && !isCommand(look.kind.submit, prompt);
  const isFor = look.kind.isAgent ? (isProse ? 'model' : 'agent') : undefined;
  apply(step, { type: 'submit', ...submitted, isFor });
  const isDoubted = look.kind.isAgent && look.reading.composer === 'draft' && !message;
  turns.submit = { number: latestTurn(state)?.number ?? 0, wasUnseen: turns.unseen, isDoubted };
  Object.assign(turns, {
    unseen: false,
    sawWork: false,
    reporter: undefined,
    catchUpUntil: undefined,
  });
  if (look.kind.isAgent) launch.startsUntil = 0;
}

/** The latest submit did not happen after all. */
export function retractPrompt(step: Step): void {
  const { turns } = step.state;
  if (!turns.submit) return;
  apply(step, { type: 'retract', number: turns.submit.number });
  turns.unseen ||= turns.submit.wasUnseen;
  turns.submit = undefined;
}

/** Enter has gone onto this text, so the screen may look free for a while before the turn shows. */
export function expectTurn({ state, now }: Step, prompt: string): void {
  if (activityOf(state, now) !== 'idle') return;
  const { submit } = state.look.kind;
  const isFirst = submit.startsLate && !isWarm(state) && !isCommand(submit, prompt);
  state.turns.dueLagMs = isFirst ? submit.patienceMs : submit.turnLagMs;
  state.turns.dueUntil = now + state.turns.dueLagMs;
  state.turns.enteredAt = now;
}

export function expectNoTurn({ turns }: AgentState): void {
  Object.assign(turns, { dueUntil: 0, dueLagMs: undefined });
}

/** A person has pressed a key. */
export function followKey({ state: { turns, look }, now }: Step, name: string): void {
  const isAsking = look.kind.isAgent && look.reading.composer === 'dialog';
  turns.answeredUntil = now + ANSWERED_MS[isAsking ? 'agent' : 'other'];
  if (name === 'C-c' && typeof turns.reporter === 'object') turns.reporter = { countsFrom: 0 };
}

export function followReport(step: Step, report: Report): void {
  const { state, now } = step;
  const { turns } = state;
  if (report.usage) turns.usage = { ...turns.usage, ...report.usage };
  if (report.event === 'session') {
    if (turns.heard === 'nothing') turns.heard = 'session';
    turns.ledger = advance(turns.ledger, { type: 'report', report });
    return;
  }
  turns.heard = 'turn';
  turns.reporter = turns.activity === 'idle' ? undefined : { countsFrom: now + RAN_ON_MS };
  record(step, { type: 'report', report });
  // The agent has read that Enter, although it may have drawn nothing yet.
  const latest = latestTurn(state);
  if (latest?.number === turns.submit?.number && latest?.heard !== 'nothing')
    turns.enteredAt = undefined;
}

function record(step: Step, event: LedgerEvent): void {
  const earlier = latestTurn(step.state);
  apply(step, event);
  const latest = latestTurn(step.state);
  if (latest?.phase !== 'stopped') return;
  const isNews = earlier?.number !== latest.number || earlier.phase !== 'stopped';
  step.state.turns.unseen ||= isNews || latest.failure !== earlier.failure;
}

/** Call it with the look that came before, once the new one is in the state. */
export function followLook(step: Step, before: Look): void {
  const { state, now } = step;
  const { turns, launch, look } = state;
  const { kind, reading } = look;
  followLaunch(step, before);
  followLateEnter(step);
  if (!kind.isAgent) turns.stirredAt = Math.max(turns.stirredAt, look.drawnAt);
  if (
    typeof turns.reporter === 'object' &&
    reading.activity === 'idle' &&
    reading.composer !== 'none'
  ) {
    turns.reporter = now >= turns.reporter.countsFrom ? 'left' : undefined;
  }
  followActivity(step);
  if (reading.composer === 'dialog') {
    turns.dialogDueBy = Math.min(turns.dialogDueBy, openTurn(state) ? now + DIALOG_GUARD_MS : 0);
  }
  if (turns.submit?.isDoubted && reading.composer !== 'draft') {
    // That Enter opened a picker.
    if (reading.composer === 'dialog' && !turns.sawWork) retractPrompt(step);
    else turns.submit = undefined;
  }

  if (kind.isAgent && reading.activity === 'working') launch.warmPid = look.pid;
  if (reading.activity !== 'idle' || reading.composer === 'dialog') return expectNoTurn(state);
  const hasLetGo = reading.composer !== 'draft' && reading.composer !== before.reading.composer;
  if (hasLetGo && turns.dueLagMs !== undefined) {
    Object.assign(turns, { dueUntil: now + turns.dueLagMs, dueLagMs: undefined });
  }
}

/** A stalled agent takes an Enter only when it draws again, and its turn is due from then. */
function followLateEnter(step: Step): void {
  const { state, now } = step;
  const { turns, look } = state;
  if (turns.enteredAt === undefined || look.drawnAt <= turns.enteredAt) return;
  const isLate = now > turns.enteredAt + STALLED_MS;
  turns.enteredAt = undefined;
  turns.dueUntil = Math.max(turns.dueUntil, now + look.kind.submit.turnLagMs);
  if (!isLate || !look.kind.isAgent) return;
  if (openTurn(state)) turns.stirredAt = now;
  else submitPrompt(step, {});
}

function followLaunch({ state, now }: Step, before: Look): void {
  const { launch, look } = state;
  const { kind, reading } = look;
  const wasDark = before.reading.composer === 'none' || look.pasteOnAt > before.pasteOnAt;
  if (!before.kind.isAgent || (wasDark && !isWarm(state))) launch.startedAt = now;
  if (reading.composer === 'empty' || reading.composer === 'draft') launch.isLaunching = false;
  launch.startsUntil = kind.isAgent ? (launch.startsUntil ?? now + START_UP_MS) : undefined;
  if (kind.isAgent) launch.lastAgent = kind.name;
}

function followActivity(step: Step): void {
  const { state, now } = step;
  const { turns, launch, look } = state;
  const activity = activityOf(state, now);
  if (activity !== turns.activity) {
    // What a program does while it starts, such as asking for trust, is no turn.
    const beginsWork = activity === 'working' && turns.activity === 'idle';
    const isStartUp = now < (launch.startsUntil ?? 0);
    const isUnasked = look.kind.isAgent && !openTurn(state) && !reportsTurns(state);
    // Its prompt came by keys that we never saw, and only the screen will tell of it.
    if (beginsWork && isUnasked && !isStartUp) submitPrompt(step, {});
    turns.sawWork ||= beginsWork;
    turns.activity = activity;
    turns.stirredAt = now;
    // The next dialog is a new one, though this one may take another frame to go.
    turns.answeredUntil = Math.min(turns.answeredUntil, now + ANSWERED_MS.other);
    turns.dialogDueBy = look.kind.isAgent && activity === 'blocked' ? now + DIALOG_DUE_MS : 0;
  }
  // The work may show before the turn is heard of, or after.
  turns.sawWork ||= !!openTurn(state) && (activity === 'working' || activity === 'blocked');
}

/** When the screen will have settled. Never, while there is nothing that it would end. */
export function settleIsDueAt(state: AgentState): number {
  const { sawWork, ledger } = state.turns;
  return isRunning(state) && (sawWork || ledger.turns.some(isOpen)) ? settlesAt(state) : NEVER;
}

function settle(step: Step): void {
  const { state } = step;
  const { turns, look } = state;
  // The draft is still there, so that Enter added a line or picked from a menu.
  if (turns.submit?.isDoubted) retractPrompt(step);
  turns.unseen ||= isInTurn(state);
  apply(step, { type: 'settle', stated: hasHooks(state) && turns.sawWork && look.statesActivity });
  turns.sawWork = false;
}

/** The screen says that the turn has failed. A hook knows the reason better, so it is waited for. */
function followShownFailure(step: Step): void {
  const { state, now } = step;
  const { failure, retries } = state.look.reading;
  const turn = latestTurn(state);
  if (!failure || !state.turns.sawWork || (state.turns.activity !== 'idle' && !retries)) return;
  if (!turn?.listed || turn.failure || turn.answer !== undefined) return;
  if (!expectsStop(state, now) || now >= settlesAt(state))
    record(step, { type: 'fail', failure, retries });
}

/** Part of every step, after its event. */
export function advanceTurns(step: Step): void {
  const { state, now } = step;
  followActivity(step);
  followShownFailure(step);
  if (now >= settleIsDueAt(state)) settle(step);
  const latest = latestTurn(state);
  if (latest && !isOpen(latest) && latest.heard !== 'nothing') expectNoTurn(state);
  for (const turn of state.turns.ledger.turns) {
    const { listed } = turn;
    if (!listed) {
      if (isTurn(state, turn)) announceStart(step, turn);
    } else if (listed.endedAt === undefined ? !isOpen(turn) : turn.isRevised)
      announceEnd(step, turn);
  }
}

/** A shell's command is no turn, and nor is a command of the agent's that shows no work. */
function isTurn(state: AgentState, turn: Turn): boolean {
  if (turn.heard !== 'nothing') return !turn.isStored;
  if (!turn.isFor || turn !== openTurn(state) || !isRunning(state)) return false;
  const isTaken = turn.isFor === 'model' && state.look.reading.composer !== 'draft';
  return isTaken || state.turns.sawWork;
}

function replace({ turns }: AgentState, turn: Turn): Turn {
  const all = turns.ledger.turns.map((it) => (it.number === turn.number ? turn : it));
  turns.ledger = { ...turns.ledger, turns: all };
  return turn;
}

const promptOf = ({ message, from, text }: Turn) => ({
  message: message ?? null,
  from: from ?? null,
  prompt: text ?? null,
});

function announceStart(step: Step, unlisted: Turn): void {
  const { state, now } = step;
  const listed = { turn: ++state.turns.count, startedAt: Math.round(now) };
  const turn = replace(state, { ...unlisted, listed });
  announce(step, { type: 'started', turn: listed.turn, ...promptOf(turn) });
  if (!isOpen(turn)) announceEnd(step, turn);
}

function announceEnd(step: Step, turn: Turn): void {
  const { state, now } = step;
  if (!turn.listed) return;
  const { answer = null, failure = null } = turn;
  const listed = { endedAt: Math.round(now), ...turn.listed };
  const ending = turn.heard !== 'nothing' || turn.stated ? 'done' : 'quiet';
  const outcome = failure ? 'failed' : isOpen(turn) ? 'exited' : ending;
  const ended: EndedTurn = { ...listed, ...promptOf(turn), outcome, answer, failure };
  replace(state, { ...turn, listed, isRevised: false });
  if (!failure) {
    return announce(step, {
      type: turn.listed.endedAt === undefined ? 'done' : 'revised',
      ...ended,
    });
  }
  announce(step, { type: 'failed', ...ended, failure });
  pauseFollowers(step, ended.from, `it is paused, because the turn before it failed: ${failure}`);
}

/** What a sender has queued behind a turn was written in the belief that the turn would work. */
function pauseFollowers({ state, effects }: Step, from: string | null, reason: string): void {
  const sending = state.delivery?.paste && state.delivery.message.id;
  const followers = state.queue.filter((it) => it.from === from && !it.paused && it.id !== sending);
  if (followers.length === 0) return;
  const ids = new Set(followers.map(({ id }) => id));
  state.queue = state.queue.map((it) => (ids.has(it.id) ? { ...it, paused: reason } : it));
  effects.push({ type: 'pause', ids: [...ids], reason });
}

/**
 * The process has ended, or is lost. Its open turns stay open in the ledger, so that a wait says
 * `exited`, and a late stop still answers them. Says whether there was one.
 */
export function cutTurns(step: Step, failure?: string): boolean {
  const { state } = step;
  const cut = state.turns.ledger.turns.filter((it) => it.listed && it.listed.endedAt === undefined);
  for (const turn of cut) announceEnd(step, replace(state, { ...turn, failure }));
  state.turns.unseen ||= cut.length > 0 && failure !== undefined;
  return cut.length > 0;
}
