import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Config } from '../../config/config';
import type { Home } from '../../config/home';
import { recognise } from '../../kinds';
import { AgentsError, messageOf } from '../../protocol/errors';
import { shellQuote } from '../../protocol/shell-quote';
import type { AgentRecord } from '../agent-record';
import type { Launch } from '../pty/pty-source';
import { AttachedHooks } from './attached-hooks';
import { freePort } from './event-stream';
import { LaunchFolder } from './launch-folder';
import { withLaunchVariables, withoutLaunchVariables } from './launch-variables';

/** Read as the broker starts, and copied for each launch, so that an upgrade cannot take it away. */
const HOOK_SOURCE = readFileSync(new URL('hook.cjs', import.meta.url), 'utf8');
const MCP_SERVER = {
  command: process.execPath,
  args: [fileURLToPath(new URL('cli.js', import.meta.url)), 'mcp'],
};

export interface HookedLaunch {
  plan: Launch;
  hooks?: AttachedHooks;
  /** Why an agent that should have hooks has none. */
  notice?: string;
}

/** The user's own flags for Node could slow or break it, and its output could reach the model. */
function hookCommand(script: string): string {
  const node = `NODE_OPTIONS= NODE_EXTRA_CA_CERTS= ${shellQuote(process.execPath)}`;
  return `${node} ${shellQuote(script)} $PPID >/dev/null 2>&1 || true`;
}

interface Settings {
  readonly home: Home;
  readonly config: Config;
}

function readIfFile(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() ? new TextDecoder().decode(readFileSync(path)) : undefined;
}

async function attach(broker: Settings, record: AgentRecord, plan: Launch): Promise<HookedLaunch> {
  const found = recognise(plan.command, broker.config.kinds);
  // Behind ssh or docker the agent's arguments are not ours to change.
  if (!found?.kind.hooks || found.kind.name !== record.kind) return { plan };
  const program = plan.command.slice(0, plan.command.length - found.args.length);
  // As in `env CODEX_HOME=x codex`.
  const assigned = program.flatMap((word) => {
    const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    return name ? [[name, value] as const] : [];
  });

  const folder = new LaunchFolder(broker.home, record.instance);
  const script = join(folder.path, 'hook.cjs');
  const attachment = await found.kind.hooks.attach({
    args: found.args,
    env: { ...plan.env, ...Object.fromEntries(assigned) },
    cwd: plan.cwd,
    folder: folder.view,
    hook: broker.config.hooks ? hookCommand(script) : undefined,
    mcp: record.mcp ? MCP_SERVER : undefined,
    read: readIfFile,
    freePort,
  });
  if (!attachment) return { plan };
  try {
    folder.write(script, HOOK_SOURCE);
    folder.fill(attachment);
  } catch (error) {
    folder.remove();
    throw error;
  }
  const kind = broker.config.hooks ? record.kind : undefined;
  return {
    plan: {
      ...plan,
      command: [...program, ...(attachment.args ?? found.args)],
      env: withLaunchVariables(plan.env, attachment.env),
    },
    hooks: new AttachedHooks(kind, folder, found.kind.hooks.decoder(), attachment.events),
  };
}

/** Gives a launch its hooks, and the MCP server if it asks for it. Hooks alone never fail a launch. */
export async function attachHooks(
  broker: Settings,
  record: AgentRecord,
  original: Launch,
): Promise<HookedLaunch> {
  const plan = { ...original, env: withoutLaunchVariables(original.env) };
  if (!broker.config.hooks && !record.mcp) return { plan };
  const launch = await attach(broker, record, plan).catch((error: unknown): HookedLaunch => {
    // A parser's message goes on to quote the file.
    const [cause] = messageOf(error).split('\n');
    if (record.mcp) throw new AgentsError('failed', `the MCP server cannot be added: ${cause}`);
    return { plan, notice: `no hooks: ${cause}` };
  });
  if (record.mcp && !launch.hooks) {
    throw new AgentsError(
      'usage',
      '--mcp needs a command that opens claude, codex, gemini or opencode directly',
      'For any other, add "agents mcp" to its own settings.',
    );
  }
  return launch;
}
