// Checks of the local broker, and of the hosts that it knows.
import { Fleet, type HostInfo } from '../../client/fleet';
import type { Home } from '../../config/home';
import { VERSION } from '../../protocol/version';
import { failure, ok, warning, type Finding } from './finding';

export async function checkBrokers(home: Home): Promise<Finding[]> {
  let fleet: Fleet | undefined;
  try {
    fleet = await Fleet.open(home);
    return [...(await checkLocal(fleet)), ...(await fleet.hosts()).map(judgeHost)];
  } catch (error) {
    return [failure('broker', error, `Run "agents broker run" to see why, or read ${home.log}.`)];
  } finally {
    fleet?.close();
  }
}

async function checkLocal({ local, home }: Fleet): Promise<Finding[]> {
  const { pid, version, socket, warnings } = await local.call('status', {});
  const found = `version ${version}, pid ${pid}, at ${socket}`;
  const upgrade = `This command is ${VERSION}. To move the agents to it: agents broker restart`;
  const isSame = version === VERSION && !local.upgradeAdvice;
  return [
    isSame ? ok('broker', found) : warning('broker', found, upgrade),
    // The config has a check of its own.
    ...warnings
      .filter((line) => !line.includes(home.configFile))
      .map((line) => warning('store', line, `Look at that file. The log is ${home.log}.`)),
  ];
}

function judgeHost({ name, type, target, state, reason }: HostInfo): Finding {
  const check = `host ${name}`;
  if (state === 'connected') return ok(check, `${type}, ${target}`);
  const cause = `${state}: ${reason ?? 'no answer yet'}`;
  const reach = {
    ssh: `See that "ssh ${target}" works`,
    exec: `See that "${target} true" works`,
    tmux: 'Start tmux',
    relay: 'Start its Relay broker',
  }[type];
  if (state === 'unreachable')
    return failure(check, cause, `${reach}, or forget it: agents host rm ${name}`);
  const unlock = 'Load your key into ssh-agent, or answer when a command asks on its terminal.';
  return warning(check, cause, state === 'locked' ? unlock : 'Try again in a moment.');
}
