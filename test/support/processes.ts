import { expect, onTestFinished } from 'vitest';
import { KEEPER_VARIABLE, readOwner } from '../../src/config/owner';
import { identify, isAlive, isStopped, processesWith } from '../../src/system/process-identity';
import { clientOf } from './clients';

export const isRunningPid = (pid) => identify(pid) !== undefined;

export const ended = (pid) => expect.poll(() => isRunningPid(pid)).toBe(false);

/** For a process that the test has made outlive its broker. */
export function killAfterTest(pid) {
  const identity = identify(pid);
  onTestFinished(() => void (identity && isAlive(identity) && process.kill(pid, 'SIGKILL')));
}

/** Ends the sandbox's broker as a power cut would, with its keeper, or else as a shutdown would. */
export async function crashBroker(box, signal = 'SIGKILL') {
  const { pid } = await box.json('broker', 'status');
  if (signal === 'SIGKILL') return killWithKeeper(box.home);
  process.kill(pid, signal);
  await ended(pid);
}

export async function killWithKeeper(home) {
  const { pid } = readOwner(home).broker;
  // Stopped first, or it would replace its keeper. It may be in the middle of doing so.
  process.kill(pid, 'SIGSTOP');
  await expect.poll(() => isStopped(pid), { interval: 1 }).toBe(true);
  const keepers = processesWith(`${KEEPER_VARIABLE}=${home.state}`).filter((each) => each !== pid);
  for (const each of [...keepers, pid]) process.kill(each, 'SIGKILL');
  await Promise.all([...keepers, pid].map(ended));
}

/** Kills the broker alone, and gives the status of the one that its keeper starts. */
export async function killBroker(box) {
  const { pid } = await clientOf(box).call('status', {});
  process.kill(pid, 'SIGKILL');
  await ended(pid);
  return clientOf(box).call('status', {});
}
