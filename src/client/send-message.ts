import { randomBytes } from 'node:crypto';
import { AgentsError, codeOf, messageOf } from '../protocol/errors';
import type { Manner, MessageStatus } from '../protocol/message';
import { isWaiting, messageText } from '../protocol/message-text';
import { MAX_WAIT_MS } from '../protocol/turns';
import { STEP_TIMEOUT_MS } from '../system/recovery';
import type { Fleet, Located } from './fleet';
import { refuseSelfWait, throughOutages, waitForTurn, type TurnEnd } from './wait-for-turn';

/** Short enough to type after `agents cancel`, and too long to be made twice. */
const ID_BYTES = 6;

export interface PostOptions extends Manner {
  /** The name of the agent that sends it. */
  from?: string;
  agentsOnly?: boolean;
  /** A message whose id the broker has had before is not sent again. */
  id?: string;
  signal?: AbortSignal;
}

export interface SendOptions extends PostOptions {
  /** Stays until the turn that the message starts has ended. */
  wait?: boolean;
  /** Returns as soon as the message is stored. */
  queue?: boolean;
  /** Without `wait`, how long to stay for a held message. */
  timeoutMs?: number;
}

export interface Sent extends MessageStatus {
  /** With `wait`, once the message is delivered. */
  end?: TurnEnd;
}

/** The agent that this process runs in, by the name that it has now. */
export async function senderName(fleet: Fleet): Promise<string | undefined> {
  const { AGENTS_NAME: name } = process.env;
  if (!name) return undefined;
  try {
    const { broker, agent } = await fleet.locate(name);
    return (await broker.call('get', { agent })).name;
  } catch {
    // It belongs to another broker, or has been removed.
    return name;
  }
}

/** Puts a message in an agent's queue, and returns once it is stored. */
export async function postMessage(
  located: Located,
  text: string,
  { signal, ...options }: PostOptions = {},
  deadline = Infinity,
): Promise<MessageStatus & { agentId: string }> {
  const { broker, agent } = located;
  const id = options.id ?? randomBytes(ID_BYTES).toString('hex');
  const request = { ...options, agent, id, text: messageText(text) };
  return throughOutages(located, { deadline, signal }, () =>
    broker.call('send', request, { signal }),
  ).catch(inDoubt(id));
}

/** The link was lost for good with a message under way, so sending it anew could double it. */
function inDoubt(id: string) {
  return (error: unknown): never => {
    if (!/^(unreachable|timeout)$/.test(codeOf(error) ?? '')) throw error;
    const hint = `Message ${id} may have arrived. See "agents inbox" before you send it again.`;
    throw new AgentsError('unreachable', messageOf(error), hint);
  };
}

/** Sends a message, and stays until it is delivered or known to be held. */
export async function sendTo(
  located: Located,
  text: string,
  { wait, queue, timeoutMs, ...options }: SendOptions = {},
): Promise<Sent> {
  const { broker } = located;
  const { signal } = options;
  if (wait && options.noEnter) {
    throw new AgentsError('usage', 'a message that is not submitted starts no turn to wait for');
  }
  const deadline = performance.now() + (timeoutMs ?? Infinity);
  // A host that is down from the start fails here, at once, with nothing sent.
  const info = await broker.call('get', { agent: located.agent }, { signal });
  if (wait) refuseSelfWait(info);
  const target = { broker, agent: { id: info.id } };
  const { id, state, reason } = await postMessage(target, text, options, deadline);
  if (queue) return { id, state, reason };
  const left = timeoutMs === undefined ? undefined : deadline - performance.now();
  return followMessage(target, id, { wait, timeoutMs: left, signal });
}

/** Stays with a message that has been posted, in the same way. */
export async function followMessage(
  target: Located,
  id: string,
  { wait, timeoutMs, signal }: Pick<SendOptions, 'wait' | 'timeoutMs' | 'signal'>,
): Promise<Sent> {
  const deadline = performance.now() + (timeoutMs ?? Infinity);
  const left = () => Math.max(deadline - performance.now(), 0);
  const until = wait ? 'stranded' : timeoutMs === undefined ? 'held' : undefined;
  const ask = () => {
    const slice = Math.min(left(), MAX_WAIT_MS);
    const limits = { signal, timeoutMs: slice + STEP_TIMEOUT_MS };
    return target.broker.call('follow', { id, until, timeoutMs: slice }, limits);
  };
  for (;;) {
    const { stranded, ...status } = await throughOutages(target, { deadline, signal }, ask).catch(
      inDoubt(id),
    );
    if (wait && status.state === 'delivered') {
      const turn = waitForTurn(target, { message: id, timeoutMs: left(), signal });
      return turn.then(
        (end) => ({ ...status, end }),
        (error: unknown) => afterLostTurn(target, status, error),
      );
    }
    const isReached = until === 'held' ? status.state === 'held' : wait && stranded;
    if (!isWaiting(status.state) || isReached || left() === 0) return status;
  }
}

/** A broker has only an agent's latest turns at hand, and an outage can last for more. The history has the rest. */
async function afterLostTurn(
  { broker, agent }: Located,
  status: MessageStatus,
  error: unknown,
): Promise<Sent> {
  const { id } = status;
  if (codeOf(error) !== 'failed') {
    if (!(error instanceof AgentsError)) throw error;
    const hint = `Do not send it again. For its answer: agents result AGENT --message ${id}`;
    throw new AgentsError(
      error.code,
      `message ${id} was delivered, but then: ${error.message}`,
      hint,
    );
  }
  const logged = await broker.call('log', { agent, message: id, limit: 1 }).catch(() => undefined);
  const [turn] = logged?.turns ?? [];
  if (!turn)
    return { ...status, reason: 'its turn has ended, too long ago for its answer to be known' };
  const { answer, failure } = turn;
  const outcome =
    (['failed', 'quiet', 'exited'] as const).find((each) => each === turn.outcome) ?? 'done';
  return { ...status, end: { outcome, answer, failure, screen: '', exitCode: null } };
}

/** The same for `NAME` or `NAME@HOST`, from the agent that this process runs in, if any. */
export async function sendMessage(
  fleet: Fleet,
  address: string,
  text: string,
  options: SendOptions = {},
): Promise<Sent> {
  return sendTo(await fleet.locate(address), text, { from: await senderName(fleet), ...options });
}
