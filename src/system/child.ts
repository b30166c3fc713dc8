// How the broker starts a child. Node cannot mark a descriptor that it did not open as close-on-exec,
// and a child that held an agent's terminal would keep it from hanging up. So each such descriptor
// is listed here, and a child gets the null device in its place.
import { spawn, spawnSync, type ChildProcessByStdio, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { AgentsError, codeOf } from '../protocol/errors';

const FIRST_EXTRA_DESCRIPTOR = 3;
/** `ps`, `stty` and `lsof` answer in milliseconds, unless the machine is swamped. */
const TOOL_TIMEOUT_MS = 5000;

/** Whoever opens or inherits one adds it, and deletes it on closing it. */
export const privateDescriptors = new Set<number>();

export function closePrivate(descriptor: number): void {
  privateDescriptors.delete(descriptor);
  closeSync(descriptor);
}

type Stdio = 'pipe' | 'ignore';
type Piped<S extends Stdio, Stream> = S extends 'pipe' ? Stream : null;

export interface ChildOptions<Streams> extends Omit<SpawnOptions, 'stdio'> {
  stdio: Streams;
  /** The private descriptors that it is to have, under the same numbers. */
  pass?: number[];
}

export function spawnChild<In extends Stdio, Out extends Stdio, Err extends Stdio>(
  program: string,
  args: string[],
  { stdio, pass, ...options }: ChildOptions<[In, Out, Err]>,
) {
  const child = spawn(program, args, { ...options, stdio: [...stdio, ...extraStdio(pass)] });
  return child as ChildProcessByStdio<
    Piped<In, Writable>,
    Piped<Out, Readable>,
    Piped<Err, Readable>
  >;
}

/** What a quick program prints. It rejects unless the program succeeds. */
export async function askProgram(
  program: string,
  args: string[],
  options: Omit<SpawnOptions, 'stdio'> = {},
): Promise<string> {
  const child = spawnChild(program, args, {
    timeout: TOOL_TIMEOUT_MS,
    ...options,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  // A child that could not be made has no streams, and says why in an event.
  await once(child, 'spawn');
  const [output] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  if (child.exitCode === 0) return output;
  throw new Error(`${program} ended with ${child.signalCode ?? `exit code ${child.exitCode}`}`);
}

/** The same for a caller that cannot wait. It gives what was printed, whatever the exit code. */
export function askProgramSync(program: string, args: string[], env: NodeJS.ProcessEnv): string {
  const { stdout, error, signal } = spawnSync(program, args, {
    env,
    encoding: 'utf8',
    timeout: TOOL_TIMEOUT_MS,
    maxBuffer: Infinity,
    stdio: ['ignore', 'pipe', 'ignore', ...extraStdio()],
  });
  if (error || signal) throw error ?? new Error(`${program} ended with ${signal}`);
  return stdout;
}

/** Throws unless so many more files could be opened now. */
export function checkFreeDescriptors(count: number): void {
  const opened: number[] = [];
  try {
    while (opened.length < count) opened.push(openSync(devNull, 'r'));
  } catch (error) {
    if (codeOf(error) !== 'EMFILE') throw error;
    throw new AgentsError(
      'limit',
      'the broker is near its limit of open files (ulimit -n)',
      'Remove an agent, or run "agents broker stop" and start again with a higher limit.',
    );
  } finally {
    opened.forEach((descriptor) => closeSync(descriptor));
  }
}

function extraStdio(pass: number[] = []): (number | 'ignore')[] {
  const highest = Math.max(0, ...privateDescriptors);
  const passed = new Set(pass);
  return Array.from({ length: highest + 1 }, (_, descriptor) => {
    if (!privateDescriptors.has(descriptor)) return 'ignore';
    return passed.has(descriptor) ? descriptor : nullDeviceAbove(highest);
  }).slice(FIRST_EXTRA_DESCRIPTOR);
}

let nullDevice = -1;

/** libuv copies a lower number once for each use, which near the limit would fail the child. */
function nullDeviceAbove(highest: number): number {
  const lower: number[] = [];
  try {
    while (nullDevice <= highest) {
      const next = openSync(devNull, 'r');
      if (nullDevice >= 0) lower.push(nullDevice);
      nullDevice = next;
    }
    return nullDevice;
  } finally {
    lower.forEach((descriptor) => closeSync(descriptor));
  }
}
