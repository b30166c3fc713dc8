import { randomUUID } from 'node:crypto';
import type { Config } from '../config/config';
import type { Home } from '../config/home';
import type { LiveConfig } from '../config/live-config';
import { resolveFolder } from '../config/folders';
import { findKind, kindNamed, kindOfCommand, recognise } from '../kinds';
import type { UserKinds } from '../kinds/kind';
import { readLaunch } from '../kinds/resume';
import { LOCAL_HOST } from '../protocol/address';
import { AgentsError } from '../protocol/errors';
import type { Request } from '../protocol/routes';
import type { Environment } from '../protocol/routes/agents';
import type { Logins } from './login/logins';
import { inheriting } from '../system/inherit';
import type { Agent, Earlier } from './agent';
import { nextCreatedAt, type AgentRecord } from './agent-record';
import { AttachedHooks } from './hooks/attached-hooks';
import { logged } from './log';
import { checkLaunch } from './pty/check-launch';
import { paneEnvironment } from './pty/pane-environment';
import { PtySource, type Launch } from './pty/pty-source';
import type { Registry } from './registry';
import { storeEnvironmentOf, withStoreEnvironment } from './resume/store-environment';
import type { Source } from './source';
import type { AgentStore } from './store/agent-store';
import type { Workplaces } from './worktrees/workplaces';
import type { Worktrees } from './worktrees/worktrees';

const DEFAULT_SIZE = { cols: 80, rows: 24 };

/** What starting a process on this machine needs of the broker. */
export interface LaunchContext {
  readonly home: Home;
  readonly config: Config;
  readonly liveConfig: LiveConfig;
  readonly registry: Registry;
  readonly agentStore: AgentStore;
  readonly logins: Logins;
  readonly workplaces: Workplaces;
  readonly worktrees: Worktrees;
  adopt(record: AgentRecord, source?: Source, earlier?: Earlier): Agent;
  checkOpen(): void;
}

/** Makes a new agent on a local PTY. */
export function spawnAgent(
  broker: LaunchContext,
  request: Request<'spawn'>,
  signal?: AbortSignal,
): Promise<Agent> {
  const { command, kind, callerEnv } = request;
  const address = { name: request.name.normalize(), host: LOCAL_HOST };
  // A script may save a kind and spawn it in one breath.
  broker.liveConfig.reload();
  const { kinds } = broker.config;
  const record: AgentRecord = {
    ...address,
    id: randomUUID(),
    createdAt: nextCreatedAt(),
    command,
    cwd: resolveFolder(request.cwd),
    env: request.env ?? {},
    kind: (kind === undefined ? kindOfCommand(command, kinds) : kindNamed(kind, kinds)).name,
    kindIsExplicit: kind !== undefined,
    team: request.team,
    mcp: request.mcp ?? false,
    guarded: request.guarded,
    size: request.size ?? DEFAULT_SIZE,
    instance: '',
    process: null,
    exit: null,
    conversation: null,
    answer: null,
  };
  const start = (placed: AgentRecord) => launch(broker, placed, command, callerEnv);
  return broker.registry.reserving(address, () =>
    broker.worktrees.start(record, request, signal, start),
  );
}

/** What a resume will need of a coding agent's first start, and cannot tell afterwards. */
function firstStart(
  { command, kind, storeEnv, ownWorktree }: AgentRecord,
  env: Environment,
  kinds: UserKinds,
) {
  const found = recognise(command, kinds);
  // Behind a wrapper, only `--kind` says what it is.
  const agent = found?.kind ?? findKind(kind, kinds);
  if (!agent?.resume) return {};
  return {
    storeEnv: storeEnv ?? storeEnvironmentOf(agent, env),
    ownWorktree: ownWorktree ?? (found && readLaunch(agent.resume, found.args)?.ownWorktree),
  };
}

/** Starts a new instance of an agent. On failure nothing runs, and the store is as it was. */
export async function launch(
  broker: LaunchContext,
  earlier: AgentRecord,
  command: string[],
  callerEnv: Environment | undefined,
  cwd = earlier.cwd,
  /** Why it is to have no hooks. */
  refusal?: string,
): Promise<Agent> {
  const replaced = broker.registry.find({ id: earlier.id });
  const inherited = await broker.logins.environmentFor(callerEnv);
  const record: AgentRecord = {
    ...earlier,
    ...firstStart(earlier, inherited, broker.config.kinds),
    lastFolder: cwd === earlier.cwd ? undefined : cwd,
    instance: randomUUID(),
    process: null,
    exit: null,
  };
  const plan: Launch = {
    command,
    cwd,
    env: paneEnvironment(
      withStoreEnvironment(inherited, record.storeEnv),
      record,
      broker.home,
      broker.worktrees.variablesAt(cwd),
    ),
  };
  checkLaunch(plan);
  // Stored first, so that a full disk stops the command before it runs anything,
  // and a crash cannot leave a process that no record names.
  await broker.agentStore.save(record);
  const hooks = new AttachedHooks(broker, record.instance);
  let source: PtySource | undefined;
  try {
    const hooked = await hooks.prepare(record, plan, refusal);
    source = await PtySource.prepare(inheriting(hooked), record.size);
    broker.checkOpen();
    if (replaced && (!broker.registry.has(replaced) || replaced.record.name !== record.name)) {
      throw new AgentsError('conflict', `${record.name} was removed or renamed meanwhile`);
    }
  } catch (error) {
    source?.close();
    hooks.close();
    const known = broker.registry.find({ id: record.id });
    await (known ? broker.agentStore.save(known.record) : broker.agentStore.forget(record.id));
    throw error;
  }
  broker.workplaces.launched(record.id, inherited);
  const agent = broker.adopt(record, source, {
    restoreScreen: (screen) => replaced && screen.continueBelow(replaced.screen),
  });
  hooks.follow(agent);
  agent.once('exit', () => {
    // Our hooks never fail a launch. The MCP server was asked for, so it may.
    const refused = agent.record.exit?.code && !agent.killed && !record.mcp && hooks.refusal;
    if (refused)
      launch(broker, agent.record, command, callerEnv, cwd, refused).catch(
        logged('starting without hooks'),
      );
  });
  source.start();
  await agent.update({ process: source.terminal.process }).catch(logged('saving a pid'));
  return agent;
}
