import type { EventEmitter } from 'node:events';
import type { Config } from '../../config/config';
import type { Home } from '../../config/home';
import { findKind, hookedCommands, recognise } from '../../kinds';
import { isInteractive, isShell } from '../../kinds/shell/programs';
import { AgentsError, messageOf } from '../../protocol/errors';
import type { Request } from '../../protocol/routes';
import type { AgentRecord } from '../agent-record';
import { log, logged } from '../log';
import type { Launch } from '../pty/pty-source';
import { attach } from './attach';
import { LaunchFolder, type LaunchFacts } from './launch-folder';
import { LaunchReports, LINGER_MS } from './launch-reports';
import { withoutLaunchVariables } from './launch-variables';
import { refusalOn } from './refusal';
import { RUNNER, setUpShell } from './shell-setup';
import { TypedAgents, type ShellAgent } from './typed-agents';

export interface HookSettings {
  readonly home: Home;
  readonly config: Config;
}

/** What hooks need of the agent that they report to. */
export interface HookedAgent extends ShellAgent, Pick<EventEmitter, 'once'> {
  hooks?: AttachedHooks;
}

/** The hooks of one instance: those of a spawned agent, or of the agents that are typed into a shell. */
export class AttachedHooks {
  private agent?: HookedAgent;
  private readonly folder: LaunchFolder;
  private facts?: LaunchFacts;
  private spawned?: LaunchReports;
  /** Only in a shell that has stand-ins. */
  typed?: TypedAgents;
  private lingering?: NodeJS.Timeout;

  constructor(
    private readonly settings: HookSettings,
    instance: string,
  ) {
    this.folder = LaunchFolder.of(settings.home, instance);
  }

  /** Adds hooks to a launch, and the MCP server if it asks for it. `refusal` is that of the launch before. */
  async prepare(record: AgentRecord, original: Launch, refusal?: string): Promise<Launch> {
    const { folder } = this;
    const { mcp } = record;
    const { hooks: reports, kinds } = this.settings.config;
    const plan = { ...original, env: withoutLaunchVariables(original.env) };
    const found = reports || mcp ? recognise(plan.command, kinds) : undefined;
    if (found && isShell(found) && isInteractive(found) && !record.kindIsExplicit) {
      try {
        return setUpShell(plan, found, hookedCommands(kinds), folder);
      } catch (error) {
        log('setting up a shell for typed agents failed', error);
        folder.remove();
        if (mcp) throw mcpError(messageOf(error));
      }
    }
    // Behind ssh or docker the agent's arguments are not ours to change.
    if (!found?.kind.hooks || found.kind.name !== record.kind) {
      if (mcp) throw mcpError();
      return plan;
    }
    const { command, env, facts } = await attach({ plan, found, folder, reports, mcp, refusal });
    if (mcp && !facts.mcp) throw mcpError(facts.refusal);
    folder.save((this.facts = facts));
    return { ...plan, command, env: { ...plan.env, ...env } };
  }

  /** For a launch just prepared, and for one that an earlier broker began. */
  follow(agent: HookedAgent): void {
    const { folder, settings } = this;
    this.agent = agent;
    agent.hooks = this;
    agent.once('exit', () => (this.lingering = setTimeout(() => this.close(), LINGER_MS)));
    agent.once('dispose', () => this.close());
    if (folder.has(`bin/${RUNNER}`))
      this.typed = new TypedAgents(agent, folder, () => settings.config);
    const facts = (this.facts ??= folder.load());
    const hooks = facts && findKind(facts.kind, settings.config.kinds)?.hooks;
    if (!facts || !hooks) return;
    if (facts.reports) agent.dispatch({ type: 'hooked', kind: facts.kind });
    this.spawned = new LaunchReports(folder, facts, hooks, (report) => {
      agent.report(report).catch(logged('storing a report'));
    });
    this.spawned.start(agent);
  }

  /** Why the coding agent that has the terminal reports nothing, although its kind could. */
  get missing(): string | null {
    const kind = this.agent?.source && this.agent.reader.current.kind;
    if (!kind?.hooks || !this.settings.config.hooks) return null;
    const reason =
      this.facts?.kind === kind.name
        ? this.facts.refusal
        : this.typed
          ? this.typed.missing
          : `${kind.name} runs behind another program`;
    return reason ? `no hooks: ${reason}` : null;
  }

  /** For a spawned agent that has ended: why, if it was for what we added to its command. */
  get refusal(): string | undefined {
    const { agent, spawned } = this;
    return agent && spawned && refusalOn(agent.screen, spawned);
  }

  async receive({ launch = this.folder.name, pid, event }: Request<'hook'>): Promise<void> {
    const reports = this.launches.find(({ folder }) => folder.name === launch);
    if ('text' in event) reports?.receive(pid, event.text);
    await reports?.catchUp();
  }

  /** Writes the files again, after somebody has deleted the broker's folder. */
  restore(): void {
    if (!this.agent?.source) return;
    this.folder.restore();
    for (const { folder, facts } of this.launches) folder.restore(facts);
  }

  close(): void {
    clearTimeout(this.lingering);
    this.typed?.close();
    this.spawned?.close();
    this.folder.remove();
  }

  private get launches(): LaunchReports[] {
    return this.spawned ? [this.spawned] : (this.typed?.launches ?? []);
  }
}

function mcpError(cause?: string): AgentsError {
  if (cause) return new AgentsError('failed', `the MCP server cannot be added: ${cause}`);
  return new AgentsError(
    'usage',
    '--mcp needs a shell, or a command that directly opens a coding agent with hooks',
    'For any other, add "agents mcp" to its own settings.',
  );
}
