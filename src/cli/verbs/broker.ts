import type { Command } from 'commander';
import { BrokerClient } from '../../client/broker-client';
import { LocalBroker } from '../../client/broker-process';
import { ensureBroker, localTransport } from '../../client/local-broker';
import { resumeEnded } from '../../client/resume-agents';
import { findHome, type Home } from '../../config/home';
import { LOCAL_HOST } from '../../protocol/address';
import { AgentsError } from '../../protocol/errors';
import { confirm } from '../confirm';
import { example, print, printError, printJson, type JsonOption } from '../output';
import { mayEndAgents } from '../upgrade';

interface Options extends JsonOption {
  yes?: boolean;
}

export function define(command: Command): void {
  command
    .description('start, restart, stop or look at the broker, which owns the agents')
    .addHelpText('after', example('agents broker status --json'));
  command
    .command('start')
    .description('start it in the background, unless it is running')
    .option('--json', 'print {pid, version, socket}')
    .addHelpText('after', example('agents broker start'))
    .action(async (options: JsonOption) => {
      const home = findHome();
      for (const warning of await ensureBroker(home)) printError(warning);
      await printStatus(home, options);
    });
  command
    .command('restart')
    .description('hand the running agents to a new broker of the installed build')
    .option(
      '-y, --yes',
      'do not ask before ending the agents of a broker too old to hand them over',
    )
    .option('--json', 'print {pid, version, socket}')
    .addHelpText('after', example('agents broker restart'))
    .action(async (options: Options) => {
      const home = findHome();
      await restart(home, options);
      await printStatus(home, options);
    });
  command
    .command('run')
    .description('start it, and stay until it stops, through crashes and restarts; for systemd')
    .addHelpText('after', example('agents broker run'))
    .action(() => new LocalBroker(findHome()).runInForeground(printError));
  command
    .command('status')
    .description('say whether it is running; exits 1 if not')
    .option('--json', 'print {pid, version, socket}')
    .addHelpText('after', example('agents broker status'))
    .action((options: JsonOption) => printStatus(findHome(), options, true));
  command
    .command('stop')
    .description('end the agents, leaving them ready to resume, and stop it')
    .option('-y, --yes', 'do not ask')
    .option('--json', 'print {stopped}, which is false if it was not running')
    .addHelpText('after', example('agents broker stop'))
    .action(async ({ yes, json }: Options) => {
      const stopped = await stop(findHome(), yes);
      if (json) printJson({ stopped });
      else print(stopped ? 'the broker has stopped' : 'the broker is not running');
    });
}

async function printStatus(home: Home, { json }: JsonOption, warn = false): Promise<void> {
  const broker = new BrokerClient(localTransport(home));
  const status = await broker.call('status', {});
  const { pid, version, socket, warnings } = status;
  for (const line of [...(warn ? warnings : []), broker.upgradeAdvice]) if (line) printError(line);
  if (json) printJson(status);
  else print(`the broker is running: pid ${pid}, version ${version}, socket ${socket}`);
}

async function restart(home: Home, { yes }: Options): Promise<void> {
  const broker = new LocalBroker(home);
  await broker.checkBuild();
  if (await broker.canHandOver()) return broker.restart();
  const running = await broker.runningAgents();
  if (!yes && !(await mayEndAgents('the broker', running, 'agents broker restart --yes'))) return;
  // This command may be running in one of the panes that are about to end.
  process.on('SIGHUP', () => {});
  await broker.stop();
  await ensureBroker(home);
  for (const line of await resumeEnded(broker.client, LOCAL_HOST, running)) printError(line);
}

async function stop(home: Home, yes = false): Promise<boolean> {
  const broker = new LocalBroker(home);
  if (!yes && process.stdin.isTTY && broker.exists) {
    const running = (await broker.runningAgents())?.length ?? 'its';
    const question = `Stop the broker and end ${running} running agent${running === 1 ? '' : 's'}?`;
    if (!(await confirm(question))) throw new AgentsError('failed', 'the broker was not stopped');
  }
  return broker.stop();
}
