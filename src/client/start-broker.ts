import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Home } from '../config/home';
import { AgentsError } from '../protocol/errors';
import type { StartReport } from '../protocol/routes/broker';

/** Longer than a starting broker waits for an earlier one to end. */
const START_TIMEOUT_MS = 45_000;

/** Every file of the build lies in one folder. */
export const BROKER_ENTRY = new URL('broker.js', import.meta.url);

export function startBroker(home: Home): Promise<string[]> {
  const child = spawn(process.execPath, [fileURLToPath(BROKER_ENTRY)], {
    cwd: '/',
    detached: true,
    env: { ...process.env, ...home.env },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  let timer: NodeJS.Timeout;
  return new Promise<string[]>((resolve, reject) => {
    const fail = (cause: string, hint = `See ${home.log}.`) =>
      reject(new AgentsError('failed', `the broker cannot start: ${cause}`, hint));
    timer = setTimeout(() => fail('it did not answer in time'), START_TIMEOUT_MS);
    child.on('error', (error) => fail(error.message));
    child.on('disconnect', () => fail('it ended at once', 'Run "agents broker run" to see why.'));
    child.on('message', (report: StartReport) => {
      if ('error' in report) fail(report.error, report.hint);
      else resolve(report.warnings);
    });
  }).finally(() => {
    clearTimeout(timer);
    if (child.connected) child.disconnect();
    child.unref();
  });
}
