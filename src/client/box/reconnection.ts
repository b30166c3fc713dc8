// When a TUI connects to a box. Pure: `HostWatch` supplies the connections and the clock.
import type { HostStatus } from '../../protocol/host';

const BACKOFF_MS = { first: 250, max: 5000 };
/** A server counts failed logins against us, so a host that wants a person is asked seldom. */
const LOCKED_BACKOFF_MS = { first: 5000, max: 300_000 };

/** `failures` counts those of this outage, and `status` is what the last of them left. */
export type Reconnection =
  | {
      phase: 'connecting';
      /** `person`: they asked for it. `prompt`: they have also left the terminal to ssh. */
      by: 'person' | 'prompt' | 'timer';
      failures: number;
      status: HostStatus;
    }
  | { phase: 'waiting'; failures: number; status: HostStatus }
  | { phase: 'connected' | 'closed' };

export type ReconnectionEvent =
  | { type: 'opened' | 'due' | 'woke' | 'close' }
  /** `held`: the try goes on, but it is waiting for a person. */
  | { type: 'failed' | 'held'; status: HostStatus }
  | { type: 'asked'; by: 'person' | 'prompt' };

const CONNECTING: HostStatus = { state: 'connecting', reason: null };

export const FIRST: Reconnection = {
  phase: 'connecting',
  by: 'person',
  failures: 0,
  status: CONNECTING,
};

/** Gives the same object back when the event changes nothing. Unless `held`, `connecting` is a new ssh. */
export function advance(state: Reconnection, event: ReconnectionEvent): Reconnection {
  if (state.phase === 'closed') return state;
  const status = 'status' in state ? state.status : CONNECTING;
  switch (event.type) {
    case 'close':
      return { phase: 'closed' };
    case 'opened':
      return state.phase === 'connecting' ? { phase: 'connected' } : state;
    case 'failed':
      if (state.phase === 'waiting') return state;
      return {
        phase: 'waiting',
        failures:
          'failures' in state && status.state === event.status.state ? state.failures + 1 : 1,
        status: event.status,
      };
    case 'held':
      return state.phase === 'connecting' ? { ...state, status: event.status } : state;
    case 'due':
      return state.phase === 'waiting' ? { ...state, phase: 'connecting', by: 'timer' } : state;
    case 'woke':
      // A try from before the sleep was made on another network.
      if (state.phase === 'connected' || isPrompting(state)) return state;
      return { phase: 'connecting', by: 'timer', failures: 0, status };
    case 'asked':
      return isPrompting(state)
        ? state
        : { phase: 'connecting', by: event.by, failures: 0, status };
  }
}

/** How long a state lasts before its `due` event. */
export function backoffOf(state: Reconnection): number | undefined {
  if (state.phase !== 'waiting') return undefined;
  const { first, max } = state.status.state === 'locked' ? LOCKED_BACKOFF_MS : BACKOFF_MS;
  return Math.min(first * 2 ** (state.failures - 1), max);
}

function isPrompting(state: Reconnection): boolean {
  return state.phase === 'connecting' && state.by === 'prompt';
}
