import type { Command } from 'commander';
import { formatAddress } from '../../protocol/address';
import type { AgentInfo, Status } from '../../protocol/agent';
import type { Style } from '../colour';
import { withFleet } from '../connect';
import { example, printError, printJson, type JsonOption } from '../output';
import { printTable, type Cell } from '../table';

const STATUS_STYLE: Partial<Record<Status, Style>> = {
  working: 'cyan',
  blocked: 'red',
  done: 'green',
  exited: 'dim',
  gone: 'yellow',
  unreachable: 'yellow',
};

export function define(command: Command): void {
  command
    .description('list the agents of every host')
    .option('--json', 'print an array of agents')
    .addHelpText('after', example('agents ls', `agents ls --json | jq -r '.[].name'`))
    .action(({ json }: JsonOption) =>
      withFleet(async (fleet) => {
        const agents = await fleet.list(({ name, reason }) =>
          printError(`${name} is unreachable: ${reason}`),
        );
        if (json) return printJson(agents);
        if (agents.length === 0)
          return printError('no agents yet', 'Start one: agents spawn NAME -- COMMAND');
        const noted = agents.some((agent) => noteOf(agent));
        const headings = ['NAME', 'KIND', 'STATUS', 'COMPOSER', 'HELD', 'PID', 'FOLDER'];
        await printTable([...headings, noted ? 'NOTE' : ''], agents.map(rowOf));
      }),
    );
}

function noteOf(agent: AgentInfo): string {
  return agent.hold?.reason ?? agent.notice ?? '';
}

function rowOf(agent: AgentInfo): Cell[] {
  const status = agent.exitCode === null ? agent.status : `${agent.status} ${agent.exitCode}`;
  return [
    formatAddress(agent),
    agent.kind,
    { text: status, style: STATUS_STYLE[agent.status] },
    agent.composer,
    String(agent.held),
    String(agent.pid ?? '-'),
    agent.branch ? `${agent.cwd} (${agent.branch})` : agent.cwd,
    noteOf(agent),
  ];
}
