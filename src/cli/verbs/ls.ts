import { InvalidArgumentError, type Command } from 'commander';
import type { Fleet } from '../../client/fleet';
import { resourcesOf } from '../../client/resources';
import type { AgentInfo } from '../../protocol/agent';
import { messageOf } from '../../protocol/errors';
import { isRunning, shownStatus } from '../../protocol/status';
import { printGrouped, printPlain, STATUS_LOOK, type Listed } from '../agent-list';
import { adviseUpgrade, withFleet } from '../connect';
import { example, printError, printJson, type JsonOption } from '../output';

type Options = JsonOption & { project?: string; status?: string[]; resources?: boolean };

const STATUSES = [...Object.keys(STATUS_LOOK), 'needs-you'];

export function define(command: Command): void {
  command
    .description('list the agents of every host')
    .option('--project <project>', 'only those of this project')
    .option(
      '--status <status>',
      `only those with one of these, joined by commas: ${STATUSES.join(', ')}`,
      parseStatuses,
    )
    .option('--resources', 'add the CPU and memory of each, with all that it has started')
    .option('--json', 'print an array of agents')
    .addHelpText(
      'after',
      example(
        'agents ls',
        'agents ls --status blocked,failed',
        `agents ls --json | jq -r '.[].name'`,
      ),
    )
    .action((options: Options) =>
      withFleet(async (fleet) => {
        const all = await fleet.list(({ name, reason }) =>
          printError(`${name} is unreachable: ${reason}`),
        );
        if (!options.json) adviseUpgrade(fleet);
        const chosen = all.filter((agent) => matches(agent, options));
        const agents = options.resources ? await withResources(fleet, chosen) : chosen;
        if (options.json) printJson(agents);
        else if (all.length === 0) printError('no agents yet', 'Start one: agents spawn -- claude');
        else if (agents.length === 0) printError('no agent matches');
        else await (process.stdout.isTTY ? printGrouped : printPlain)(agents);
      }),
    );
}

function parseStatuses(text: string, earlier: string[] = []): string[] {
  const given = text.split(',');
  if (given.every((status) => STATUSES.includes(status))) return [...earlier, ...given];
  throw new InvalidArgumentError(`Use one of ${STATUSES.join(', ')}.`);
}

function matches(agent: AgentInfo, { project, status }: Options): boolean {
  const words = [
    agent.status,
    shownStatus(agent),
    agent.failure && 'failed',
    agent.needsYou && 'needs-you',
  ];
  const hasStatus = status?.some((word) => words.includes(word)) ?? true;
  return hasStatus && (project === undefined || agent.project?.normalize() === project.normalize());
}

async function withResources(fleet: Fleet, agents: AgentInfo[]): Promise<Listed[]> {
  const hosts = new Set(agents.filter(({ status }) => isRunning(status)).map(({ host }) => host));
  const brokers = new Set(await Promise.all([...hosts].map((host) => fleet.broker(host))));
  const measuring = [...brokers].map((broker) =>
    resourcesOf(broker).then(
      (measured) => [...measured],
      (error: unknown) => (printError(messageOf(error)), []),
    ),
  );
  const measured = new Map((await Promise.all(measuring)).flat());
  return agents.map((agent) => ({
    ...agent,
    cpuPercent: null,
    memoryBytes: null,
    ...measured.get(agent.id),
  }));
}
