import { expect, onTestFinished } from 'vitest';
import { identify, isAlive } from '../../src/system/process-identity';

export const isRunningPid = (pid) => identify(pid) !== undefined;

export const ended = (pid) => expect.poll(() => isRunningPid(pid)).toBe(false);

/** For a process that the test has made outlive its broker. */
export function killAfterTest(pid) {
  const identity = identify(pid);
  onTestFinished(() => void (identity && isAlive(identity) && process.kill(pid, 'SIGKILL')));
}

/** Ends the sandbox's broker as a crash or a shutdown would. */
export async function crashBroker(box, signal = 'SIGKILL') {
  const { pid } = await box.json('broker', 'status');
  process.kill(pid, signal);
  await ended(pid);
}
