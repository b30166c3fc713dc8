// The broker's process. A command starts it, with a channel to report on, or else a keeper does.
import { existsSync, writeFileSync } from 'node:fs';
import { findHome, type Home } from '../config/home';
import { readOwner } from '../config/owner';
import { AgentsError, messageOf } from '../protocol/errors';
import type { StartReport } from '../protocol/routes/broker';
import { VERSION } from '../protocol/version';
import { oneAtATime } from '../system/serial-queue';
import { tuneV8 } from '../system/v8-settings';
import { Broker } from './broker';
import { claimHome, makeFolders, watchHome } from './claim-home';
import { INHERITANCE } from './keeper/inheritance';
import { Keeper, NOT_NEEDED } from './keeper/keeper';
import { log, logged, logTo } from './log';
import { BrokerServer } from './server/server';

/** Gives the broker's warnings, or nothing if the home has another broker. */
async function start(home: Home): Promise<string[] | undefined> {
  // Somebody was stopping the last broker, or has thrown the whole home away with it.
  if (INHERITANCE && (existsSync(home.stopMark) || !existsSync(home.state))) return undefined;
  makeFolders(home);
  if (!(await claimHome(home))) return undefined;
  logTo(home.log);
  const keeper = new Keeper(home);
  // An exception in one agent, socket or request is no reason to interrupt the others.
  process.on('uncaughtException', logged('something'));
  const broker = new Broker(home, keeper);
  const server = new BrokerServer(broker);
  await server.listen();
  keeper.begin();
  tuneV8();
  const how = INHERITANCE ? `, taking over ${INHERITANCE.agents.length} agents` : '';
  log(`started: version ${VERSION}, pid ${process.pid}${how}`);

  const heal = oneAtATime(async () => {
    if (!broker.isOpen || server.isLeaving) return;
    const isOurs = readOwner(home).broker?.pid === process.pid;
    makeFolders(home);
    const socket = await server.listenAgain();
    // Whatever else listens there has the home now.
    if (socket === 'taken') return;
    broker.store.restore();
    if (socket === 'restored' || !isOurs) keeper.restore();
  });
  const check = () => void heal().catch(logged('restoring the home'));
  const unwatch = watchHome(home, check);
  // For a system that has no watches left.
  process.on('SIGUSR2', check);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'])
    process.on(signal, () => void broker.stop());
  broker.once('stopped', () => {
    unwatch();
    server.unlink();
    log('stopped');
    // After the replies to `stop`, and to those who waited, have been written.
    setImmediate(() => process.exit(0));
  });
  return broker.warnings;
}

/** Resolves once the starter has it. */
function report(outcome: StartReport): Promise<void> {
  return new Promise((resolve) => {
    if (!process.send) return resolve();
    process.send(outcome, () => resolve(void (process.connected && process.disconnect())));
  });
}

async function main(home: Home): Promise<void> {
  // `broker restart` asks whether this build loads, before it ends the broker that works.
  if (process.argv[2] === '--check') return report({ warnings: [] });
  try {
    const warnings = await start(home);
    if (!warnings && INHERITANCE) process.exit(NOT_NEEDED);
    await report({ warnings: warnings ?? [], lost: !warnings });
  } catch (error) {
    log('starting failed', error);
    const hint = error instanceof AgentsError ? error.hint : undefined;
    try {
      if (INHERITANCE) writeFileSync(home.startFailure, messageOf(error), { mode: 0o600 });
      await report({ error: messageOf(error), hint });
    } finally {
      process.exit(1);
    }
  }
}

// Its starter reads it only for the cause of a failure to load, and then closes it.
process.stderr.on('error', () => {});
void main(findHome());
