// Moves a coding agent from a pane of tmux to a PTY of ours: it ends there, and resumes here.
import { readFileSync } from 'node:fs';
import { openConversation } from '../../kinds/open-conversation';
import { LOCAL_HOST } from '../../protocol/address';
import { AgentsError } from '../../protocol/errors';
import type { Request } from '../../protocol/routes';
import type { Environment } from '../../protocol/routes/agents';
import { platform } from '../../system/platform';
import { identify, isAlive } from '../../system/process-identity';
import { pollUntil } from '../../system/wait';
import type { Agent } from '../agent';
import { foundRecord, type AgentRecord } from '../agent-record';
import type { LaunchContext } from '../launcher';
import { checkLaunch } from '../pty/check-launch';
import { repeatableCommand } from '../reading/foreground';
import { comebackOf } from './binding';
import type { Resumer } from './resumer';
import { storeEnvironmentOf } from './store-environment';

/** It saves its conversation as it ends. */
const END_TIMEOUT_MS = 10_000;

type Context = LaunchContext & { resumer: Resumer };

/** Gives the agent that it has become or, for `check`, the agent as it is. */
export async function moveAgent(context: Context, request: Request<'move'>): Promise<Agent> {
  const { registry, agentStore } = context;
  const agent = registry.get(request.agent);
  agent.check('move');
  const address = { name: agent.record.name, host: LOCAL_HOST };
  const { id, env } = await registry.reserving(address, async () => {
    const { record, env, processes } = await plan(context, agent, request.callerEnv ?? {});
    if (request.check) return { id: undefined, env };
    // Stored first, with its process: after a crash it can be resumed, and only once that has ended.
    await agentStore.save(record);
    try {
      await agent.source?.drawn();
      await agent.look();
      checkIdle(agent);
      for (const { pid } of processes.filter(isAlive)) process.kill(pid, 'SIGTERM');
    } catch (error) {
      await agentStore.forget(record.id);
      throw error;
    }
    await pollUntil(() => !processes.some(isAlive), END_TIMEOUT_MS);
    return {
      id: context.adopt({ ...record, process: processes.find(isAlive) ?? record.process }).id,
      env,
    };
  });
  if (!id) return agent;
  await context.resumer.resume({ agent: { id }, named: true, callerEnv: env });
  return registry.get({ id });
}

function refusal({ address }: Agent, reason: string): AgentsError {
  return new AgentsError('conflict', `${address} stays where it is: ${reason}`);
}

function checkIdle(agent: Agent): void {
  const { status, composer, held } = agent.info();
  const { doubt, settling } = agent.running().condition;
  if (!agent.reader.foreground?.kind?.isAgent)
    throw refusal(agent, 'no coding agent is running there');
  if (doubt && !settling) throw refusal(agent, doubt);
  if (status !== 'idle' && status !== 'done') throw refusal(agent, `it is ${status}`);
  if (composer !== 'empty') throw refusal(agent, 'its input line is not empty');
  if (held > 0) throw refusal(agent, 'messages are waiting for it');
}

/** Everything that could keep it from starting here is looked at while it still runs there. */
async function plan({ config }: Context, agent: Agent, callerEnv: Environment) {
  await agent.running().drawn();
  await agent.look();
  checkIdle(agent);
  const { pid: root, tty } = agent.running();
  const { foreground } = agent.reader;
  if (!root || !tty || !foreground?.kind) throw refusal(agent, 'its process cannot be seen');
  const { kind, pid } = foreground;
  const command = repeatableCommand(foreground);
  const group = (await platform.foregroundGroup({ pid: root, tty })).map((each) => each.pid);
  const pids = group.includes(pid) ? group.slice(group.indexOf(pid)) : [];
  // Its own variables hold its keys and its account. macOS does not show them.
  const own = platform.variablesOf(pid).map((each) => each.split(/=(.*)/s, 2) as [string, string]);
  const env = own.length > 0 ? Object.fromEntries(own) : callerEnv;
  const openFiles = (each: number) => platform.openFiles(each);
  const conversation = openConversation(kind.name, { pids, env, readJson, openFiles });
  const cwd = await platform.workingFolder(pid);
  const processes = pids.flatMap((each) => identify(each) ?? []);
  const doubt = refusal(agent, `${kind.name} does not show which conversation it has open`);
  if (!conversation || !cwd) throw doubt;
  const record: AgentRecord = {
    ...foundRecord({
      name: agent.record.name,
      host: LOCAL_HOST,
      command,
      kind: kind.name,
      size: agent.screen.size,
    }),
    cwd,
    storeEnv: storeEnvironmentOf(kind, env),
    process: processes[0] ?? null,
    conversation: { id: conversation, kind: kind.name },
  };
  if (comebackOf(record, config.kinds).binding?.id !== conversation) throw doubt;
  checkLaunch({ command, cwd, env });
  return { record, env, processes };
}

function readJson(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}
