import { AgentsError, messageOf } from '../../protocol/errors';

/** A warning is something that a person may never need. Only a failure changes the exit code. */
export interface Finding {
  check: string;
  result: 'ok' | 'warning' | 'failed';
  detail: string;
  fix: string | null;
  /** For a kind of agent: what it can do, and the version that was tested. */
  offers?: string;
}

export function ok(check: string, detail: string): Finding {
  return { check, result: 'ok', detail, fix: null };
}

export function warning(check: string, detail: string, fix: string): Finding {
  return { check, result: 'warning', detail, fix };
}

/** An error's own advice is better than the general `fix`. */
export function failure(check: string, cause: unknown, fix: string): Finding {
  const hint = cause instanceof AgentsError ? cause.hint : undefined;
  return { check, result: 'failed', detail: messageOf(cause), fix: hint ?? fix };
}
