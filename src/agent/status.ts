// What the state says about an agent. Nothing else works these out.
import type { Activity, Status } from '../protocol/agent';
import { isOpen, type Turn } from './ledger';
import { exitOf, isRunning, NEVER, type AgentState } from './state';

/** An agent's screen can look idle for a frame or two between a tool and the next request. */
const FLICKER_MS = 300;
/** Of any other program we know only that its output has paused. */
const QUIET_MS = 1000;
/** A stop comes from a process of its own, which a busy machine is slow to start. */
const STOP_GRACE_MS = 2000;
/** An agent can take seconds to show its first turn. */
const UNSHOWN_MS = 5000;
/** A busy OpenCode draws its input line a second or two before it serves its events. */
const CONNECT_MS = 10_000;

export function latestTurn({ turns }: AgentState): Turn | undefined {
  return turns.ledger.turns.at(-1);
}

export function openTurn(state: AgentState): Turn | undefined {
  const turn = latestTurn(state);
  return turn && isOpen(turn) ? turn : undefined;
}

export function hasHooks({ turns, look }: AgentState): boolean {
  return turns.hooked === look.kind.name;
}

/** It has our hooks, or has reported a turn by itself. */
export function reportsTurns(state: AgentState): boolean {
  return hasHooks(state) || state.turns.heard === 'turn';
}

/** Until then a dialog may yet take the place of an agent's first input line, or its turn go unheard. */
export function startedBy({ launch, look: { kind }, turns }: AgentState): number {
  const isConnecting = turns.connecting === kind.name;
  return launch.startedAt + (isConnecting ? CONNECT_MS : (kind.submit.settleMs ?? 0));
}

/** The screen's activity, except that an agent is `starting` until its input line can be trusted. */
export function activityOf(state: AgentState, now: number): Activity {
  const { activity, composer } = state.look.reading;
  if (activity !== 'idle' || !state.look.kind.isAgent || composer === 'none') return activity;
  const isEarly = state.launch.isLoading || (composer === 'empty' && now < startedBy(state));
  return isEarly ? 'starting' : activity;
}

/** The screen is idle, and the hook has a moment left to say how the turn ended. */
export function expectsStop(state: AgentState, now: number): boolean {
  const hooksRun = hasHooks(state) && state.turns.heard !== 'nothing';
  return hooksRun && activityOf(state, now) === 'idle' && openTurn(state) !== undefined;
}

/** When the screen counts as settled, if nothing else happens. */
export function settlesAt(state: AgentState): number {
  const { activity, sawWork, reporter, stirredAt, catchUpUntil = 0 } = state.turns;
  const { kind, statesActivity } = state.look;
  if (activity !== 'idle') return NEVER;
  const turn = openTurn(state);
  if (!turn) return stirredAt + (kind.isAgent ? FLICKER_MS : QUIET_MS);
  const reports = reportsTurns(state);
  if (sawWork && (kind.isAgent || statesActivity || reporter === 'left')) {
    return reports ? Math.max(stirredAt + STOP_GRACE_MS, catchUpUntil) : stirredAt + FLICKER_MS;
  }
  const isHeard = turn.heard !== 'nothing';
  // A person's Enter often runs a command of the agent's, which starts no turn.
  if (kind.isAgent) return stirredAt + (turn.exact || isHeard ? UNSHOWN_MS : STOP_GRACE_MS);
  // Unless it states its activity, such a screen says nothing about a turn that was reported.
  if (isHeard) return statesActivity ? stirredAt + UNSHOWN_MS : NEVER;
  return stirredAt + (reports ? UNSHOWN_MS : QUIET_MS);
}

/** Whether a turn is open whose end the person should hear of. */
export function isInTurn(state: AgentState): boolean {
  const turn = openTurn(state);
  return !!turn && (turn.heard !== 'nothing' || (!!turn.isFor && state.turns.sawWork));
}

export function statusOf(state: AgentState, now: number): Status {
  if (!isRunning(state)) return exitOf(state) ? 'exited' : 'gone';
  const { look, turns } = state;
  const { isAgent } = look.kind;
  const activity = activityOf(state, now);
  const turn = latestTurn(state);
  if (activity === 'blocked') return now < turns.dialogDueBy ? 'working' : 'blocked';
  if (isAgent && activity === 'working') return 'working';
  if (turn?.phase === 'blocked') return 'blocked';
  const isSent = isAgent && turn?.phase === 'submitted' && turn.message !== undefined;
  if (isSent || isInTurn(state) || look.reading.background) return 'working';
  // After a restart, what has yet to be looked at must not hide that the agent is starting.
  return turns.unseen && activity !== 'starting' ? 'done' : activity;
}

export function failureOf(state: AgentState): string | undefined {
  return exitOf(state)?.failure ?? latestTurn(state)?.failure;
}

/** Whether something has ended, well or badly, that nobody has looked at. */
export function isUnseen(state: AgentState, now: number): boolean {
  const exit = exitOf(state);
  if (exit?.failure && !exit.seen) return true;
  const isOver = !isRunning(state) || failureOf(state) !== undefined;
  return isOver ? state.turns.unseen : statusOf(state, now) === 'done';
}
