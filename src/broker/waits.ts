// Requests that stay: for a message to leave its queue, and for a turn to end.
import { holdOfMessage } from '../agent/gate';
import { latestTurn, statusOf } from '../agent/status';
import { awaitedTurn, waitOutcome } from '../agent/wait';
import { AgentsError } from '../protocol/errors';
import type { MessageStatus } from '../protocol/message';
import { isWaiting } from '../protocol/message-text';
import type { Request, Response } from '../protocol/routes';
import { now } from '../system/clock';
import { waitUntil, type WaitOptions } from '../system/wait';
import type { Agent } from './agent';
import type { Mailbox } from './messages/mailbox';
import type { Registry } from './registry';
import { screenText } from './screen-text';

/** A hold that should have passed by itself, and has not in this long, is a hold like any other. */
const PASSING_MS = 4000;

interface Messages {
  mailbox: Mailbox;
  registry: Registry;
}

export function noSuchMessage(id: string): AgentsError {
  return new AgentsError('not_found', `there is no message ${id}`, 'See "agents inbox".');
}

/** A message's state and reason as of now, and whether it is about to move on. */
export function progressOf({ mailbox, registry }: Messages, id: string) {
  const stored = mailbox.statusOf(id);
  if (!stored) throw noSuchMessage(id);
  const message = mailbox.find(id);
  const agent = message && registry.find({ id: message.agentId });
  const held = message?.state === 'held' ? message : undefined;
  const absent = { reason: 'its agent cannot be reached', passing: false };
  const hold = held && (agent ? holdOfMessage(agent.state, held, now()) : absent);
  const paused = held?.paused ? true : undefined;
  const status: MessageStatus = {
    id,
    state: stored.state,
    reason: hold?.reason ?? stored.reason,
    paused,
  };
  const hasNoProcess = !!held && !!agent && !agent.source && !agent.removing;
  return { status, passing: hold?.passing ?? true, stranded: paused ?? hasNoProcess, agent };
}

export async function follow(
  broker: Messages,
  { id, until, timeoutMs }: Request<'follow'>,
  signal: AbortSignal,
): Promise<Response<'follow'>> {
  const { agent } = progressOf(broker, id);
  const on: WaitOptions['on'] = [[broker.mailbox, 'change']];
  if (agent) on.push([agent, 'settled']);
  const deadline = now() + timeoutMs;
  for (let why = 'moved'; why === 'moved';) {
    const head = agent?.messages[0];
    const ask = () => {
      const { status, passing, stranded } = progressOf(broker, id);
      const isReached = until === 'held' ? !passing : until === 'stranded' && stranded;
      if (!isWaiting(status.state) || isReached) return 'reached';
      return head === agent?.messages[0] ? undefined : 'moved';
    };
    const withinMs = Math.min(deadline - now(), until === 'held' ? PASSING_MS : Infinity);
    why = (await waitUntil(ask, { on, withinMs, signal })) ?? 'late';
  }
  const { status, stranded } = progressOf(broker, id);
  if (!isWaiting(status.state) || status.paused) await broker.mailbox.stored(id);
  return { ...status, stranded };
}

/** Waits for the turn of a message, or for that of whichever prompt is the latest. */
export async function waitForTurn(
  agent: Agent,
  { timeoutMs, ...awaited }: Omit<Request<'wait'>, 'agent'>,
  signal: AbortSignal,
): Promise<Response<'wait'>> {
  const isOwn = awaited.message !== undefined;
  if (isOwn && !awaitedTurn(agent.state, awaited)) {
    throw new AgentsError(
      'failed',
      `${agent.address} has no recent turn for message ${awaited.message}`,
    );
  }
  const deadline = now() + timeoutMs;
  let { state } = agent;
  let outcome = waitOutcome(state, awaited, now());
  const next = () => (outcome = waitOutcome((state = agent.state), awaited, now()));
  while (typeof outcome === 'number' && now() < deadline && !signal.aborted) {
    const at: number = outcome;
    const isSooner = () => typeof next() === 'string' || (outcome as number) < at || undefined;
    const withinMs = Math.ceil(Math.min(at, deadline) - now());
    if (!(await waitUntil(isSooner, { on: [[agent, 'settled']], withinMs, signal }))) next();
  }
  if (typeof outcome === 'number')
    outcome = statusOf(state, now()) === 'blocked' ? 'blocked' : 'timeout';

  const turn = awaitedTurn(state, awaited);
  const { answer = null, failure } = (outcome === 'done' && turn) || {};
  // Whoever sent the prompt has now read its answer. A failure still needs the person.
  const isLatest = turn?.number === latestTurn(agent.state)?.number;
  if (isOwn && outcome === 'done' && isLatest && !failure) agent.dispatch({ type: 'seen' });
  const exitCode = agent.record.exit?.code ?? null;
  return { outcome, answer, failure, exitCode, screen: await screenText(agent.screen) };
}
