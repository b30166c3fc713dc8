import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Command } from 'commander';
import type { Fleet } from '../../client/fleet';
import { resumeAgent } from '../../client/resume-agents';
import { resolveFolder } from '../../config/folders';
import { findTeamFile, loadTeamFile, type Member } from '../../config/team-file';
import { formatAddress, LOCAL_HOST } from '../../protocol/address';
import type { AgentInfo } from '../../protocol/agent';
import { AgentsError, messageOf } from '../../protocol/errors';
import { isRunning } from '../../protocol/status';
import { printableLine } from '../../protocol/text';
import { withFleet } from '../connect';
import { EXIT } from '../exit-codes';
import { example, print, printError, printJson, type JsonOption } from '../output';
import { withProgress } from '../progress';
import { APPROVE_SETUP_FLAG, startAgent, startedLine, type StartOptions } from '../start-agent';
import { findMember } from '../team-members';

type Options = JsonOption & Pick<StartOptions, 'approveSetup'>;

interface Team {
  /** Where its file is. */
  from: string;
  members: Member[];
}

interface Result {
  outcome: 'started' | 'resumed' | 'running';
  agent: AgentInfo;
}

export function define(command: Command): void {
  command
    .description("start the agents of a project's agents.toml that are not running")
    .argument('[file]', 'default: agents.toml, here or further up in this git repository')
    .option(...APPROVE_SETUP_FLAG)
    .option('--json', 'print an array of {name, host, outcome, error}')
    .addHelpText('after', example('agents up', 'agents up teams/review.toml'))
    .action((file: string | undefined, options: Options) => {
      const team = teamOf(file ?? findTeamFile(process.cwd()));
      return withFleet((fleet) => bringUpAll(fleet, team, options));
    });
}

/** A folder on this machine is relative to the file, and one on a host to the home folder there. */
function teamOf(file: string): Team {
  const members = loadTeamFile(file)?.agent;
  if (members?.length) {
    const from = dirname(resolveFolder(file, '.'));
    const placed = (member: Member) =>
      member.host === LOCAL_HOST
        ? { ...member, folder: resolveFolder(member.folder, from) }
        : member;
    return { from, members: members.map(placed) };
  }
  throw new AgentsError(
    'failed',
    members ? `${file} lists no agent` : `there is no file ${file}`,
    'Each agent takes three lines: [[agent]], name = "api" and command = "claude".',
  );
}

/** One by one, so that the panes are in the file's order. A failure does not stop the rest. */
async function bringUpAll(fleet: Fleet, { from, members }: Team, options: Options): Promise<void> {
  const rows = [];
  for (const member of members) {
    const { name, host } = member;
    try {
      const result = await bringUp(fleet, member, from, options);
      rows.push({ name: result.agent.name, host, outcome: result.outcome, error: null });
      if (!options.json) print(describe(result));
    } catch (error) {
      rows.push({ name, host, outcome: 'failed', error: messageOf(error) });
      const hint = error instanceof AgentsError ? error.hint : undefined;
      printError(`${formatAddress(member)} was not started: ${messageOf(error)}`, hint);
      process.exitCode = EXIT.failed;
    }
  }
  if (options.json) printJson(rows);
}

async function bringUp(
  fleet: Fleet,
  member: Member,
  from: string,
  { approveSetup }: Options,
): Promise<Result> {
  const { host, folder, prompt, command, kind, env, worktree, mcp } = member;
  const broker = await fleet.broker(host);
  const agents = (await broker.call('list', {})).filter((agent) => agent.host === host);
  const { known, place } = await findMember(member, from, agents);
  const address = formatAddress({ name: place.name, host });
  if (!known) {
    const options = { command, kind, env, worktree, mcp, cwd: folder, prompt: prompt || undefined };
    const agent = await startAgent(fleet, address, { ...options, team: place, approveSetup });
    return { outcome: 'started', agent };
  }
  // An agent of a Relay host does not say what it runs.
  if (known.host === LOCAL_HOST && !isDeepStrictEqual(known.command, member.command)) {
    throw new AgentsError(
      'conflict',
      `the name belongs to an agent with another command, in ${known.cwd}`,
      `Rename that one, or remove it: agents rm ${address}`,
    );
  }
  if (isRunning(known.status)) return { outcome: 'running', agent: known };
  const resuming = resumeAgent({ broker, agent: { id: known.id } }, host, { named: true });
  const { outcome, agent } = await withProgress(`resuming ${address}`, resuming);
  if (outcome === 'left') throw new AgentsError('failed', agent.notice ?? 'it cannot be resumed');
  return { outcome, agent };
}

function describe({ outcome, agent }: Result): string {
  if (outcome === 'started') return startedLine(agent);
  const address = formatAddress(agent);
  return printableLine(
    outcome === 'running'
      ? `${address} is already running, in ${agent.cwd}`
      : `${address}: ${agent.notice ?? outcome}`,
  );
}
