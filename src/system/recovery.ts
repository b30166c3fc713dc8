// How a socket is opened, checked and reopened. Pure: `Link` supplies the sockets and the clock.

export const RETRIES = 5;
export const FIRST_BACKOFF_MS = 250;
export const MAX_BACKOFF_MS = 4000;
/** For each open, and for each identity check. */
export const STEP_TIMEOUT_MS = 15_000;

export interface RecoveryPolicy {
  /** The instance that a socket must prove to belong to. Without one, nothing is checked. */
  instance?: string;
  retries: number;
}

/** `retry` is 0 for the first connection, and counts the tries of an outage from 1. */
export type LinkState =
  | { phase: 'opening' | 'checking' | 'waiting'; retry: number }
  | { phase: 'live' }
  /** `refused`: what answered is not provably the same process. `failed`: nothing answered. */
  | { phase: 'refused' | 'failed'; reason: string }
  | { phase: 'closed' };

export type LinkEvent =
  | { type: 'opened' | 'broke' | 'deadline' | 'close' }
  | { type: 'identity'; instance: string | null | undefined }
  | { type: 'rejected'; reason: string };

export const FIRST_STATE: LinkState = { phase: 'opening', retry: 0 };

/** Gives the same object back when the event changes nothing. */
export function advance(state: LinkState, event: LinkEvent, policy: RecoveryPolicy): LinkState {
  if (event.type === 'close') return state.phase === 'closed' ? state : { phase: 'closed' };
  switch (state.phase) {
    case 'opening':
      if (event.type === 'rejected') return refused(event.reason);
      if (event.type === 'identity') return state;
      if (event.type !== 'opened') return retryAfter(state.retry, policy);
      return policy.instance === undefined ? { phase: 'live' } : { ...state, phase: 'checking' };
    case 'checking':
      if (event.type === 'opened') return state;
      if (event.type === 'identity') return mismatch(event.instance, policy) ?? { phase: 'live' };
      return refused("the agent's identity could not be checked");
    case 'live':
      if (event.type === 'identity') return mismatch(event.instance, policy) ?? state;
      if (event.type === 'rejected') return refused(event.reason);
      return event.type === 'broke' ? retryAfter(0, policy) : state;
    case 'waiting':
      return event.type === 'deadline' ? { ...state, phase: 'opening' } : state;
    default:
      return state;
  }
}

/** How long a state lasts before its `deadline` event. */
export function deadlineOf(state: LinkState): number | undefined {
  if (state.phase === 'opening' || state.phase === 'checking') return STEP_TIMEOUT_MS;
  if (state.phase !== 'waiting') return undefined;
  return Math.min(FIRST_BACKOFF_MS * 2 ** (state.retry - 1), MAX_BACKOFF_MS);
}

function retryAfter(retry: number, { retries }: RecoveryPolicy): LinkState {
  if (retry < retries) return { phase: 'waiting', retry: retry + 1 };
  return { phase: 'failed', reason: `no connection after ${retries} tries` };
}

function mismatch(
  instance: string | null | undefined,
  policy: RecoveryPolicy,
): LinkState | undefined {
  if (!instance) return refused('the agent is no longer there');
  return instance === policy.instance ? undefined : refused('the agent is now another process');
}

function refused(reason: string): LinkState {
  return { phase: 'refused', reason };
}
