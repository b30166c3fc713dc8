import { createHash } from 'node:crypto';

export interface Turn {
  /** Counts up within one ledger. */
  readonly number: number;
  /** `lapsed`: the screen or a later turn closed it. Its stop may still come. */
  readonly phase: 'submitted' | 'running' | 'blocked' | 'lapsed' | 'stopped';
  /** What has been heard of it: nothing, its start, or only other events. */
  readonly heard: 'nothing' | 'start' | 'other';
  /** An agent with hooks stated its work and its end in OSC 7501, which counts as a report. */
  readonly stated?: boolean;
  /** The agent's own id for it. */
  readonly id?: string;
  /** The message that `send` delivered. */
  readonly message?: string;
  /** The fingerprint of its prompt. A person's is read from the screen, and so is not `exact`. */
  readonly prompt?: string;
  readonly exact?: boolean;
  readonly conversation?: string;
  readonly answer?: string;
}

export interface Ledger {
  /** Oldest first. The last is the turn of the latest prompt. */
  readonly turns: readonly Turn[];
  /** Every turn id heard of, also of turns that were dropped or are forgotten. */
  readonly ids: readonly string[];
  readonly conversation?: string;
}

export function isOpen({ phase }: Turn): boolean {
  return phase !== 'lapsed' && phase !== 'stopped';
}

/** Agents trim a prompt and expand its tabs, and screens wrap it, so white space does not count. */
export function fingerprint(prompt: string): string {
  return createHash('sha256').update(prompt.replace(/\s+/g, '').normalize()).digest('base64');
}
