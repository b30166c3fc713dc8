import { setTimeout as pause } from 'node:timers/promises';
import type { AgentInfo } from '../protocol/agent';
import { AgentsError, codeOf, ConnectionLost } from '../protocol/errors';
import type { Response } from '../protocol/routes';
import { printable } from '../protocol/text';
import { MAX_WAIT_MS } from '../protocol/turns';
import { MAX_BACKOFF_MS, FIRST_BACKOFF_MS, STEP_TIMEOUT_MS } from '../system/recovery';
import type { BrokerClient } from './broker-client';
import type { Located } from './fleet';

/** Long enough for a laptop to change networks, or for a dev box's sshd to restart. */
const MAX_OUTAGE_MS = 300_000;
const AT_ONCE_MS = 20;

/** A broker says `done` with a `failure`, since a released client knows no outcome `failed`. */
export interface TurnEnd extends Omit<Response<'wait'>, 'outcome'> {
  /** Why a `quiet` agent could not report its turn. */
  noHooks?: string;
  outcome: Response<'wait'>['outcome'] | 'failed';
}

/** Once one turn has ended, a slow host must not keep its result back. */
const GLANCE_MS = 1000;

const TIMED_OUT: TurnEnd = { outcome: 'timeout', answer: null, screen: '', exitCode: null };

export interface WaitOptions {
  /** Waits for the turn of this delivered message, and not for that of the latest prompt. */
  message?: string;
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** The turn of an agent that waits for itself would never end. */
export function refuseSelfWait({ instance, name }: AgentInfo): void {
  if (instance !== process.env.AGENTS_INSTANCE) return;
  throw new AgentsError('conflict', `${name} is this very agent, and cannot wait for itself`);
}

/** Whether asking again may help. A box that wants a password would count each try against us. */
function isOutage({ transport }: BrokerClient, error: unknown): boolean {
  if (error instanceof ConnectionLost) return true;
  if (!transport.remote || !(error instanceof AgentsError) || ('needs' in error && error.needs))
    return false;
  return error.code === 'unreachable' || error.code === 'timeout';
}

/** Asks until `ask` gives an answer, through a remote host's outages and a broker's restarts, up to the deadline. */
export async function throughOutages<T>(
  { broker }: Located,
  { deadline, signal }: { deadline: number; signal?: AbortSignal },
  ask: () => Promise<T>,
): Promise<T> {
  for (let backoff = FIRST_BACKOFF_MS, giveUp = Infinity; ; backoff *= 2) {
    try {
      return await ask();
    } catch (error) {
      // The local broker has ended, and connecting waits for the next, or fails if none is coming.
      if (error instanceof ConnectionLost && !broker.transport.remote)
        [backoff, giveUp] = [AT_ONCE_MS, Infinity];
      giveUp = Math.min(giveUp, deadline, performance.now() + MAX_OUTAGE_MS);
      const left = giveUp - performance.now();
      if (!isOutage(broker, error) || left <= 0) throw error;
      await pause(Math.min(backoff, MAX_BACKOFF_MS, left), undefined, { signal });
    }
  }
}

export async function waitForTurn(
  located: Located,
  { message, timeoutMs = Infinity, signal }: WaitOptions,
): Promise<TurnEnd> {
  const { broker } = located;
  const deadline = performance.now() + timeoutMs;
  const get = () => broker.call('get', { agent: located.agent }, { signal });
  // A host that is down from the start is an error, unless it has just taken the message.
  const info = await (message ? throughOutages(located, { deadline, signal }, get) : get());
  refuseSelfWait(info);
  // By instance, since the name may pass to another process between two requests.
  const agent = { instance: info.instance };
  const queued = info.held > 0;
  const ask = () => {
    const slice = Math.min(Math.max(deadline - performance.now(), 0), MAX_WAIT_MS);
    const options = { signal, timeoutMs: slice + STEP_TIMEOUT_MS };
    return broker.call('wait', { agent, message, queued, timeoutMs: slice }, options);
  };
  for (;;) {
    const end = await throughOutages(located, { deadline, signal }, ask).catch((error: unknown) =>
      isOutage(broker, error) && performance.now() >= deadline ? TIMED_OUT : asExited(error),
    );
    if (end.outcome === 'timeout' && performance.now() < deadline) continue;
    const outcome =
      end.failure && end.outcome !== 'exited' && end.outcome !== 'timeout' ? 'failed' : end.outcome;
    const noHooks = (outcome === 'quiet' && info.noHooks) || undefined;
    return { ...end, outcome, noHooks, screen: printable(end.screen) };
  }
}

/** Waits for the first of several turns, and gives all that have ended by then, that one first. */
export async function waitForAny<T extends Located>(
  agents: T[],
  { timeoutMs, signal }: Omit<WaitOptions, 'message'>,
): Promise<Map<T, TurnEnd>> {
  const over = new AbortController();
  const stop = () => over.abort();
  signal?.addEventListener('abort', stop);
  const ended = new Map<T, TurnEnd>();
  const wait = async (located: T, options: WaitOptions) => {
    const end = await waitForTurn(located, options);
    if (end.outcome !== 'timeout' && !ended.has(located)) ended.set(located, end);
  };
  const waits = agents.map((located) =>
    wait(located, { timeoutMs, signal: over.signal }).then(() => ended.size > 0 && stop()),
  );
  await Promise.all(waits)
    .catch((error: unknown) => {
      if (ended.size === 0) throw error;
    })
    .finally(stop);
  if (ended.size === 0) return ended;
  const glance = { timeoutMs: 0, signal: AbortSignal.timeout(GLANCE_MS) };
  await Promise.allSettled(
    agents.filter((each) => !ended.has(each)).map((each) => wait(each, glance)),
  );
  return ended;
}

function asExited(error: unknown): TurnEnd {
  if (codeOf(error) !== 'not_found') throw error;
  return { outcome: 'exited', answer: null, screen: '', exitCode: null };
}
