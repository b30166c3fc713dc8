import type { Command } from 'commander';
import { BrokerClient } from '../../client/broker-client';
import { isBrokerListening, localTransport } from '../../client/local-broker';
import { BROKER_ENTRY } from '../../client/start-broker';
import { findHome, type Home } from '../../config/home';
import { LOCAL_HOST } from '../../protocol/address';
import { AgentsError, codeOf } from '../../protocol/errors';
import type { Response } from '../../protocol/routes';
import { isRunning } from '../../protocol/status';
import { confirm } from '../confirm';
import { withFleet } from '../connect';
import { example, print, printError, printJson, type JsonOption } from '../output';

export function define(command: Command): void {
  command
    .description('start, stop or look at the broker, which owns the agents')
    .addHelpText('after', example('agents broker status --json'));
  command
    .command('start')
    .description('start it in the background, unless it is running')
    .option('--json', 'print {pid, version, socket}')
    .addHelpText('after', example('agents broker start'))
    .action((options: JsonOption) =>
      withFleet(async ({ local }) => printStatus(await local.call('status', {}), options)),
    );
  command
    .command('run')
    .description('run it in the foreground, for systemd')
    .addHelpText('after', example('agents broker run'))
    .action(async () => void (await import(BROKER_ENTRY.href)));
  command
    .command('status')
    .description('say whether it is running; exits 1 if not')
    .option('--json', 'print {pid, version, socket}')
    .addHelpText('after', example('agents broker status'))
    .action(async (options: JsonOption) => {
      const status = await new BrokerClient(localTransport(findHome())).call('status', {});
      for (const warning of status.warnings) printError(warning);
      printStatus(status, options);
    });
  command
    .command('stop')
    .description('end the agents, leaving them ready to resume, and stop it')
    .option('-y, --yes', 'do not ask')
    .option('--json', 'print {stopped}, which is false if it was not running')
    .addHelpText('after', example('agents broker stop'))
    .action(async ({ yes, json }: JsonOption & { yes?: boolean }) => {
      const stopped = await stop(findHome(), yes);
      if (json) printJson({ stopped });
      else print(stopped ? 'the broker has stopped' : 'the broker is not running');
    });
}

function printStatus(status: Response<'status'>, { json }: JsonOption): void {
  if (json) printJson(status);
  else
    print(
      `the broker is running: pid ${status.pid}, version ${status.version}, socket ${status.socket}`,
    );
}

async function stop(home: Home, yes = false): Promise<boolean> {
  if (!(await isBrokerListening(home))) return false;
  const broker = new BrokerClient(localTransport(home));
  // A broker of any protocol version obeys `stop`, although we may not understand its replies.
  const foreign = (error: unknown) => {
    if (codeOf(error) !== 'protocol') throw error;
  };
  if (!yes && process.stdin.isTTY) {
    const agents = await broker.call('list', {}).catch(foreign);
    const running =
      agents?.filter(({ host, status }) => host === LOCAL_HOST && isRunning(status)).length ??
      'its';
    if (
      !(await confirm(
        `Stop the broker and end ${running} running agent${running === 1 ? '' : 's'}?`,
      ))
    ) {
      throw new AgentsError('failed', 'the broker was not stopped');
    }
  }
  await broker.call('stop', {}).catch(foreign);
  return true;
}
