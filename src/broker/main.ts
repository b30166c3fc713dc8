// The broker's process: started on demand with a channel to report on, or by `agents broker run`.
import { chmodSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { checkRuntimeOwner, findHome, type Home } from '../config/home';
import { AgentsError, codeOf, messageOf } from '../protocol/errors';
import type { StartReport } from '../protocol/routes/broker';
import { printableLine } from '../protocol/text';
import { VERSION } from '../protocol/version';
import { Broker } from './broker';
import { claimHome } from './claim-home';
import { log, logged, logTo } from './log';
import { listen } from './server/server';

const onDemand = process.send !== undefined;

/** Node's own recursive mkdir never returns where a folder refuses new entries with ENOENT, as /proc does. */
function makeFolder(folder: string): void {
  if (!existsSync(dirname(folder))) makeFolder(dirname(folder));
  try {
    mkdirSync(folder, 0o700);
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return;
    throw new AgentsError(
      'failed',
      messageOf(error),
      'Set AGENTS_HOME to a folder that you can write.',
    );
  }
}

function makeFolders(home: Home): void {
  for (const folder of [home.state, home.runtime]) makeFolder(folder);
  checkRuntimeOwner(home);
  chmodSync(home.runtime, 0o700);
}

async function start(home: Home): Promise<string[]> {
  makeFolders(home);
  if (!(await claimHome(home))) {
    if (onDemand) return [];
    throw new AgentsError(
      'conflict',
      'a broker is already running',
      'End it with "agents broker stop".',
    );
  }
  logTo(home.log);
  const broker = new Broker(home);
  await listen(broker);
  log(`started: version ${VERSION}, pid ${process.pid}`);

  // Every agent would die with the broker, so no exception may end it.
  process.on('uncaughtException', logged('something'));
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'])
    process.on(signal, () => void broker.stop());
  // For when the socket's file has been deleted, as by a cleaner of /tmp.
  process.on('SIGUSR2', () => {
    makeFolders(home);
    listen(broker).catch(logged('listening again'));
  });
  broker.once('stopped', () => {
    rmSync(home.socket, { force: true });
    log('stopped');
    // After the replies to `stop`, and to those who waited, have been written.
    setImmediate(() => process.exit(0));
  });
  return broker.warnings;
}

function report(outcome: StartReport): void {
  if (process.send)
    return void process.send(outcome, () => process.connected && process.disconnect());
  const lines = 'error' in outcome ? [outcome.error] : outcome.warnings;
  for (const line of lines) process.stderr.write(`agents: ${printableLine(line)}\n`);
  if ('hint' in outcome && outcome.hint) process.stderr.write(`${outcome.hint}\n`);
}

start(findHome()).then(
  (warnings) => report({ warnings }),
  (error: unknown) => {
    log('starting failed', error);
    process.exitCode = 1;
    report({
      error: messageOf(error),
      hint: error instanceof AgentsError ? error.hint : undefined,
    });
  },
);
