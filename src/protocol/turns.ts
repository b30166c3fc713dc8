import { MIB } from './limits';

export const REPORT_EVENTS = ['start', 'tool', 'blocked', 'stop', 'failed'] as const;

/** A longer wait is a series of requests, so that a connection that has died is noticed. */
export const MAX_WAIT_MS = 15_000;

/** One event of a hook, with the whole of an answer in it. */
export const MAX_HOOK_EVENT_BYTES = 16 * MIB;
