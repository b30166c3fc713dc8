import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { tooOld } from '../../client/broker-client';
import type { Fleet } from '../../client/fleet';
import { tmuxHost } from '../../client/tmux';
import { checkHostName, isBox } from '../../protocol/address';
import type { AgentInfo } from '../../protocol/agent';
import { AgentsError, codeOf, messageOf } from '../../protocol/errors';
import type { Host } from '../../protocol/host';
import { printableLine } from '../../protocol/text';
import { withFleet } from '../connect';
import { example, print, printError, printJson, type JsonOption } from '../output';
import { printTable } from '../table';
import { mayEndAgents } from '../upgrade';

interface AddOptions {
  ssh?: string;
  sshConfig?: string;
  remoteCommand?: string;
  exec?: string;
  relay?: string;
  tmux?: string;
}

export function define(command: Command): void {
  command
    .description(
      'add, list, set up or remove dev boxes, containers, tmux servers and Agent Relay brokers',
    )
    .addHelpText('after', example('agents host add box --ssh me@box.example.com'));
  command
    .command('add')
    .description('test a host and add it; its agents are then NAME@HOST')
    .argument('<name>')
    .option('--ssh <target>', 'a dev box, as you would give it to ssh')
    .option('--ssh-config <file>', 'use this file in place of ~/.ssh/config')
    .addOption(
      new Option(
        '--exec <command>',
        'a container or box, behind a command that runs the words after it there',
      ).conflicts(['ssh', 'sshConfig']),
    )
    .option('--remote-command <cmd>', 'how to run agents there')
    .addOption(
      new Option(
        '--relay <state-dir-or-url>',
        'an Agent Relay broker; with a URL, the key is read from RELAY_BROKER_API_KEY',
      ).conflicts(['ssh', 'sshConfig', 'exec', 'remoteCommand']),
    )
    .addOption(
      new Option(
        '--tmux <socket>',
        'the panes of a tmux server: its socket, a name as for tmux -L, or "default"',
      ).conflicts(['ssh', 'sshConfig', 'exec', 'remoteCommand', 'relay']),
    )
    .option('--json', 'print {name, type, state}')
    .addHelpText(
      'after',
      example(
        'agents host add box --ssh me@box.example.com',
        "agents host add dev --exec 'docker exec -i dev'",
        'agents host add t --tmux default',
        'agents host add team --relay .',
      ),
    )
    .action((name: string, options: AddOptions & JsonOption) => {
      const host = hostFrom(checkHostName(name, []), options);
      return withFleet((fleet) => add(fleet, host, options));
    });
  command
    .command('ls')
    .description('list the hosts, and whether they answer')
    .option('--json', 'print an array of {name, type, state}')
    .addHelpText('after', example('agents host ls'))
    .action((options: JsonOption) => withFleet((fleet) => list(fleet, options)));
  command
    .command('install')
    .description('copy this build to a box that has only Node, under the home folder')
    .argument('<name>', 'a host, or a box that "host add" found without agents')
    .addHelpText('after', example('agents host install box'))
    .action((name: string) => withFleet((fleet) => install(fleet, name.normalize())));
  command
    .command('rm')
    .description('forget a host; its agents go on running')
    .argument('<name>')
    .option('--json', 'print {}')
    .addHelpText('after', example('agents host rm box'))
    .action((name: string, { json }: JsonOption) =>
      withFleet(async ({ local }) => {
        await local.call('removeHost', { name: name.normalize() });
        if (json) printJson({});
      }),
    );
}

function hostFrom(name: string, options: AddOptions): Host {
  const { ssh, sshConfig, remoteCommand, relay } = options;
  if (options.tmux) return tmuxHost(name, options.tmux);
  const exec = options.exec?.trim();
  if (exec)
    return { type: 'exec', name, target: exec, folder: process.cwd(), command: remoteCommand };
  if (relay) {
    return /^\w+:\/\//.test(relay)
      ? { type: 'relay', name, target: relay, key: process.env.RELAY_BROKER_API_KEY }
      : { type: 'relay', name, target: resolve(relay) };
  }
  if (!ssh)
    throw new AgentsError(
      'usage',
      'a host needs --ssh TARGET, --exec COMMAND, --tmux SOCKET or --relay STATE_DIR_OR_URL',
    );
  if (ssh.startsWith('-'))
    throw new AgentsError(
      'usage',
      `the target "${ssh}" starts with "-", as an option of ssh does`,
      'Put options in ~/.ssh/config, or in a file given with --ssh-config.',
    );
  const config = sshConfig && resolve(sshConfig);
  return { type: 'ssh', name, target: ssh, config, command: remoteCommand };
}

async function add(fleet: Fleet, host: Host, { json }: JsonOption): Promise<void> {
  const adding = isBox(host)
    ? (await import('../../client/box/set-up')).addBox(fleet, host)
    : fleet.local.call('addHost', host);
  await adding.catch((error: unknown) => {
    if (codeOf(error) !== 'bad_request' || !/: type\b/.test(messageOf(error))) throw error;
    throw tooOld(fleet.local.transport, `--${host.type}`);
  });
  if (json) printJson({ name: host.name, type: host.type, state: 'connected' });
  else print(`added ${host.name}`);
}

async function install(fleet: Fleet, name: string): Promise<void> {
  const { installOnBox } = await import('../../client/box/set-up');
  const mayEnd = (running?: AgentInfo[]) =>
    mayEndAgents(`the broker on ${name}`, running, `agents host install ${name}, on a terminal`);
  for (const line of await installOnBox(fleet, name, mayEnd)) print(printableLine(line));
}

async function list(fleet: Fleet, { json }: JsonOption): Promise<void> {
  const hosts = await fleet.hosts();
  if (json) return printJson(hosts);
  if (hosts.length === 0)
    return printError('no hosts yet', 'Add one: agents host add NAME --ssh TARGET');
  await printTable(
    ['NAME', 'TYPE', 'STATE', 'TARGET', hosts.some(({ reason }) => reason) ? 'NOTE' : ''],
    hosts.map(({ name, type, state, target, reason }) => [
      name,
      type,
      { text: state, style: state === 'connected' ? 'green' : 'yellow' },
      target,
      reason ?? '',
    ]),
  );
}
