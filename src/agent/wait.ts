// How a wait for a turn ends.
import type { Response } from '../protocol/routes';
import { holdOf } from './gate';
import { isOpen, type Turn } from './ledger';
import { exitOf, isRunning, NEVER, type AgentState } from './state';
import { hasHooks, latestTurn, settlesAt, statusOf } from './status';

export interface Awaited {
  /** The turn of this message, and not that of whichever prompt is the latest. */
  message?: string;
  /** Messages were queued when the wait began, so one that is about to go is waited for. */
  queued?: boolean;
}

export function awaitedTurn(state: AgentState, { message }: Awaited): Turn | undefined {
  if (message === undefined) return latestTurn(state);
  return state.turns.ledger.turns.findLast((turn) => turn.message === message);
}

/** A queued message is about to be the latest prompt, with nobody doing anything. */
function promptIsDue(state: AgentState, now: number): boolean {
  if (!isRunning(state) || statusOf(state, now) === 'blocked') return false;
  const { kind, reading } = state.look;
  const isFinishing = kind.isAgent && reading.activity === 'working' && !reading.background;
  const isQueued = state.queue.some(({ paused }) => !paused);
  return isQueued && (isFinishing || (holdOf(state, now)?.passing ?? true));
}

/** The outcome, or else the time at which there would be one if nothing happened until then. */
export function waitOutcome(
  state: AgentState,
  awaited: Awaited,
  now: number,
): Response<'wait'>['outcome'] | number {
  const { turns, look, link } = state;
  const isOwn = awaited.message !== undefined;
  if (awaited.queued && !isOwn && promptIsDue(state, now)) return NEVER;
  const turn = awaitedTurn(state, awaited);
  // The process's end is what failed that turn, also when both were stored by an earlier broker.
  if (turn?.failure && turn.failure === exitOf(state)?.failure) return 'exited';
  if (turn && !isOpen(turn) && (turn.heard !== 'nothing' || turn.stated)) {
    // A user's own stop hook can send the agent back to work, and the answer is then revised.
    const { activity, background } = look.reading;
    const goesOn = hasHooks(state) && activity === 'working' && !background && isRunning(state);
    return goesOn && !turn.failure && turn === latestTurn(state) ? NEVER : 'done';
  }
  if (isOwn && turn && !isOpen(turn)) return 'quiet';
  if (!isRunning(state)) return 'exited';
  if (statusOf(state, now) === 'blocked')
    return now < turns.answeredUntil ? turns.answeredUntil : 'blocked';
  // A screen that is not being kept up to date is still for another reason.
  if (link.isStale || link.settling || (turn && isOpen(turn))) return NEVER;
  return now < settlesAt(state) ? settlesAt(state) : 'quiet';
}
