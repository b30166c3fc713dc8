// The one way in which an agent's state changes.
import { describeExit } from '../protocol/status';
import { borrowedTimes, handBack, holdKeys, keysAreLost } from './borrowed';
import {
  advanceDelivery,
  deliveryTimes,
  dropUnwritten,
  followStore,
  startDelivery,
} from './delivery';
import { announce, type AgentEvent, type Effect, type Step } from './events';
import { AFTERMATH_MS, BETWEEN_CLEARS_MS, escalatesAt, holdOf, holdOfMessage } from './gate';
import * as input from './input';
import { followKeys } from './keys';
import { advance } from './ledger';
import { expireNotices, setNotice } from './notices';
import * as question from './question';
import { exitOf, isRunning, NEVER, type AgentState, type Queued } from './state';
import { openTurn, startedBy } from './status';
import * as turns from './turns';

/** A program that ends this soon after a person's Ctrl+C was interrupted, and has not failed. */
const INTERRUPT_MS = 5000;
/** For a new broker on a busy machine to connect to an agent's server, and ask it what has happened. */
const CATCH_UP_MS = 15_000;
/** After these, what waits for a fresh look has cause to take one. */
const STIRRING = new Set<AgentEvent['type']>(['look', 'deadline', 'stored', 'restored']);

export interface Stepped {
  state: AgentState;
  effects: Effect[];
  /** When a `deadline` event is due. */
  wakeAt: number;
}

/** Leaves the given state as it is. */
export function step(before: AgentState, event: AgentEvent, now: number): Stepped {
  const state = copyOf(before);
  const isFresh = event.type === 'look' && event.isFresh === true;
  const it: Step = { state, now, effects: [], isFresh, isStirred: STIRRING.has(event.type) };
  input.followTime(it);
  expireNotices(state, now, event.type === 'keys');
  follow(it, event);
  // There is nothing more to see of a process that has ended.
  it.isFresh ||= !isRunning(state);
  advanceDelivery(it);
  handBack(it);
  turns.advanceTurns(it);
  question.advanceQuestion(it);
  startDelivery(it);
  announceHolds(it);
  return { state, effects: it.effects, wakeAt: wakeAt(state, now) };
}

/** The subjects change these objects in place, and replace whatever lies deeper. */
function copyOf(state: AgentState): AgentState {
  const { launch, input, turns, questions, delivery, borrowed } = state;
  return {
    ...state,
    launch: { ...launch },
    input: { ...input },
    turns: { ...turns },
    questions: { ...questions },
    delivery: delivery && { ...delivery },
    borrowed: borrowed && { ...borrowed },
  };
}

function follow(it: Step, event: AgentEvent): void {
  const { state } = it;
  switch (event.type) {
    case 'look': {
      const before = state.look;
      state.look = event.look;
      if (!isRunning(state)) return;
      if (event.look.pid !== before.pid) state.refusal = undefined;
      input.followLook(it, before);
      return turns.followLook(it, before);
    }
    case 'keys':
      if (event.isWritten) followKeys(it, event.strokes);
      else holdKeys(it, event.strokes);
      state.input.unfinishedUntil = event.unfinishedUntil;
      return;
    case 'report':
      turns.followReport(it, event.report);
      return question.followReport(it, event.report);
    case 'queue':
      state.queue = withMarks(event.queue, state.queue);
      state.escalateAfterMs = event.escalateAfterMs;
      return;
    case 'stored':
    case 'refused':
      return followStore(it, event);
    case 'write-failed':
      // A write that fails may still have landed, so only the screen says what came of a paste.
      if (event.what === 'enter') turns.retractPrompt(it);
      return event.what === 'keys' ? keysAreLost(state, event.reason) : undefined;
    case 'link':
      return void (state.link = event.link);
    case 'hooked':
      return void (state.turns.hooked = event.kind);
    case 'connecting':
      return void (state.turns.connecting = event.kind);
    case 'loading':
      return void (state.launch.isLoading = event.isLoading);
    case 'renamed':
      return void (state.address = event.address);
    case 'notice':
      return setNotice(state, event.text);
    case 'seen': {
      const exit = exitOf(state);
      if (exit?.failure) state.process = { ...exit, seen: true };
      return void (state.turns.unseen = false);
    }
    case 'ending':
      if (isRunning(state)) state.process = event.isEnding ? 'ending' : 'running';
      return;
    case 'exit':
      return followExit(it, event);
    case 'gone':
      if (isRunning(state)) state.process = 'gone';
      if (event.lostTurn && turns.cutTurns(it, event.lostTurn)) {
        state.turns.ledger = advance(state.turns.ledger, { type: 'settle' });
      }
      return;
    case 'restored':
      if (openTurn(state)) state.turns.catchUpUntil = it.now + CATCH_UP_MS;
      return dropUnwritten(it);
    case 'deadline':
  }
}

/** The mailbox's queue, with what only this state knows of each message. */
function withMarks(queue: Queued[], before: Queued[]): Queued[] {
  const known = new Map(before.map((message) => [message.id, message]));
  return queue.map((message) => {
    const { hasInterrupted, announced } = known.get(message.id) ?? {};
    return { ...message, hasInterrupted, announced };
  });
}

function followExit(it: Step, { code, isShutdown }: AgentEvent & { type: 'exit' }): void {
  const { state, now } = it;
  const wasAskedTo = state.process === 'ending' || now < state.input.interruptedAt + INTERRUPT_MS;
  const failure = code && !wasAskedTo ? describeExit(code) : undefined;
  state.process = { code, failure };
  if (isShutdown)
    return void turns.cutTurns(it, 'the broker was stopped in the middle of the turn');
  if (!turns.cutTurns(it, failure) && failure) announce(it, { type: 'failed', failure });
  announce(it, { type: 'exited', exitCode: code });
}

/** Says once of each message that it is held, and of the next one that it has been for too long. */
function announceHolds(it: Step): void {
  const { state, now } = it;
  const isEscalated = now >= escalatesAt(state);
  if (!isEscalated && state.queue.every(({ announced }) => announced)) return;
  const first = holdOf(state, now);
  const isLasting = first && (!first.passing || first.escalated);
  state.queue = state.queue.map((message) => {
    const isLate = first?.escalated && message.id === state.next?.id;
    const type = message.announced
      ? isLate && 'escalated'
      : (isLasting || message.paused) && 'held';
    if (!type || type === message.announced) return message;
    const { reason } = holdOfMessage(state, message, now);
    announce(it, { type, message: message.id, from: message.from, reason });
    return { ...message, announced: type };
  });
}

/** When time alone will next change something. An idle agent has no such time. */
function wakeAt(state: AgentState, now: number): number {
  const { delivery, borrowed, notices, questions, queue } = state;
  const { echoUntil, unfinishedUntil } = state.input;
  const times = [turns.settleIsDueAt(state), state.turns.dialogDueBy, startedBy(state)];
  times.push(questions.open?.closingUntil ?? 0, ...notices.map(({ until }) => until));
  if (delivery) times.push(...deliveryTimes(delivery));
  if (borrowed) times.push(...borrowedTimes(borrowed));
  if (borrowed || queue.length > 0) {
    times.push(echoUntil, unfinishedUntil, input.steadyAt(state), state.turns.dueUntil);
    times.push(state.deliveredAt + AFTERMATH_MS, state.clearedAt + BETWEEN_CLEARS_MS);
    times.push(escalatesAt(state), state.refusal?.until ?? 0);
  }
  return times.reduce((soonest, time) => (time > now && time < soonest ? time : soonest), NEVER);
}
