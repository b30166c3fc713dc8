import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Home } from '../config/home';
import { AgentsError } from '../protocol/errors';
import type { StartReport } from '../protocol/routes/broker';

/** Longer than a starting broker waits for an earlier one to end. */
const START_TIMEOUT_MS = 45_000;

/** Every file of the build lies in one folder. */
export const BROKER_ENTRY = new URL('broker.js', import.meta.url);

/** A build that takes longer to load hangs. */
const CHECK_TIMEOUT_MS = 20_000;
const MAX_COMPLAINT_CHARACTERS = 4000;

type Started = Exclude<StartReport, { error: string }>;

export function startBroker(home: Home): Promise<Started> {
  return runBroker([], { ...process.env, ...home.env }, START_TIMEOUT_MS, `See ${home.log}.`);
}

/** Throws why this build's broker does not load, if it does not. */
export async function checkBuild(): Promise<void> {
  await runBroker(['--check'], process.env, CHECK_TIMEOUT_MS);
}

function runBroker(
  args: string[],
  env: NodeJS.ProcessEnv,
  timeoutMs: number,
  hint?: string,
): Promise<Started> {
  const child = spawn(process.execPath, [fileURLToPath(BROKER_ENTRY), ...args], {
    cwd: '/',
    detached: true,
    env,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  let said = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    said = (said + text).slice(-MAX_COMPLAINT_CHARACTERS);
  });
  let timer: NodeJS.Timeout;
  return new Promise<Started>((resolve, reject) => {
    const fail = (cause: string, advice = hint) =>
      reject(new AgentsError('failed', `the broker cannot start: ${cause}`, advice));
    timer = setTimeout(() => {
      child.kill('SIGKILL');
      fail('it did not answer in time');
    }, timeoutMs);
    child.on('error', (error) => fail(error.message));
    child.on('close', (code, signal) =>
      fail(
        /^\w*Error\b.*/m.exec(said)?.[0] ??
          `it ended at once, with ${signal ?? `exit code ${code}`}`,
      ),
    );
    child.on('message', (report: StartReport) => {
      if ('error' in report) fail(report.error, report.hint);
      else resolve(report);
    });
  }).finally(() => {
    clearTimeout(timer);
    if (child.connected) child.disconnect();
    child.stderr?.destroy();
    child.unref();
  });
}
