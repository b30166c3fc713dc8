import type { Command } from 'commander';
import type { Fleet, HostInfo } from '../../client/fleet';
import { resumeAgent, wasLost } from '../../client/resume-agents';
import { formatAddress, parseAddress } from '../../protocol/address';
import type { AgentInfo } from '../../protocol/agent';
import { AgentsError, messageOf } from '../../protocol/errors';
import type { Response } from '../../protocol/routes';
import { printableLine } from '../../protocol/text';
import { withAgent, withFleet } from '../connect';
import { EXIT } from '../exit-codes';
import { example, print, printError, printJson, type JsonOption } from '../output';

/** Longer than a listing waits: after a reboot, a box's broker has to start first. */
const HOST_TIMEOUT_MS = 20_000;

interface Options extends JsonOption {
  all?: boolean;
  latest?: boolean;
}

export function define(command: Command): void {
  command
    .description('restart agents whose process is gone, in their old conversation')
    .argument('[agent]')
    .option('--all', 'every agent and shell that was lost with its broker')
    .option(
      '--latest',
      "with no known id, take the folder's latest conversation even if another agent runs there",
    )
    .option('--json', 'print the agent, or with --all an array of them')
    .addHelpText('after', example('agents resume --all', 'agents resume api'))
    .action((address: string | undefined, { all = false, latest, json }: Options) => {
      if (all === (address !== undefined) || (all && latest)) {
        throw new AgentsError(
          'usage',
          'name one agent, or give --all alone',
          'See "agents resume --help".',
        );
      }
      if (address === undefined) return withFleet((fleet) => resumeAll(fleet, json));
      return withAgent(address, async (located) => {
        const reply = await resumeAgent(located, parseAddress(address).host, {
          named: true,
          latest,
        });
        if (json) printJson(reply.agent);
        else describe(reply);
      });
    });
}

/** This machine's come first, and wait for no box. */
async function* lostAgents(fleet: Fleet): AsyncGenerator<AgentInfo> {
  const local = (await fleet.local.call('list', {})).filter(wasLost);
  yield* local;
  const skipped = ({ name, reason }: HostInfo) =>
    printError(`${name} is unreachable, so nothing was resumed there: ${reason}`);
  const all = await fleet.list(skipped, HOST_TIMEOUT_MS);
  yield* all.filter((agent) => wasLost(agent) && !local.some(({ id }) => id === agent.id));
}

async function resumeAll(fleet: Fleet, json = false): Promise<void> {
  const agents = [];
  let lost = 0;
  for await (const agent of lostAgents(fleet)) {
    lost++;
    try {
      const located = { broker: await fleet.broker(agent.host), agent: { id: agent.id } };
      const reply = await resumeAgent(located, agent.host, { named: false });
      agents.push(reply.agent);
      if (!json) describe(reply);
    } catch (error) {
      printError(`${formatAddress(agent)} was not resumed: ${messageOf(error)}`);
      process.exitCode = EXIT.failed;
    }
  }
  if (json) printJson(agents);
  else if (lost === 0) print('no agent is gone');
}

function describe({ outcome, agent }: Response<'resume'>): void {
  const what = outcome === 'running' ? 'already running' : (agent.notice ?? outcome);
  const line = `${formatAddress(agent)}: ${what}`;
  if (outcome === 'left') printError(line);
  else print(printableLine(line));
}
