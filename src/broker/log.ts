import { appendFileSync, renameSync, statSync } from 'node:fs';
import { MIB } from '../protocol/limits';

/** The log and one predecessor are kept, each up to this size. */
const MAX_LOG_BYTES = MIB;

let file: string | undefined;

export function logTo(path: string): void {
  file = path;
}

/** Never give it keys, messages or screens. Of an error it keeps only the type, code and stack. */
export function log(event: string, error?: unknown): void {
  if (!file) return;
  const line = `${new Date().toISOString()} ${event}${error instanceof Error ? traceOf(error) : ''}\n`;
  try {
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (size + line.length > MAX_LOG_BYTES) renameSync(file, `${file}.1`);
    appendFileSync(file, line, { mode: 0o600 });
  } catch {
    // A full disk must not cost the agents their broker.
  }
}

/** An error's message may quote the input that caused it, so it is left out. */
function traceOf(error: NodeJS.ErrnoException): string {
  const frames = error.stack?.split('\n').filter((line) => line.startsWith('    at ')) ?? [];
  return [`: ${error.name} ${error.code ?? ''}`, ...frames].join('\n');
}

/** For work that nobody waits on: `promise.catch(logged('saving a screen'))`. */
export function logged(what: string): (error: unknown) => void {
  return (error) => log(`${what} failed`, error);
}
