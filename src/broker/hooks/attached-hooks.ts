import type { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../../config/config';
import type { Home } from '../../config/home';
import { findKind, hookedCommands, recognise } from '../../kinds';
import type { Report } from '../../kinds/hooks';
import type { Kind } from '../../kinds/kind';
import { isInteractive, isShell } from '../../kinds/shell/programs';
import { NO_USAGE } from '../../protocol/agent';
import { AgentsError, messageOf } from '../../protocol/errors';
import type { Request, Response } from '../../protocol/routes';
import { identify, isAlive } from '../../system/process-identity';
import type { Screen } from '../../terminal/screen';
import type { AgentRecord } from '../agent-record';
import { logged } from '../log';
import type { Launch } from '../pty/pty-source';
import type { Foreground } from '../reading/foreground';
import { ProcessWatch } from '../reading/process-watch';
import { storeEnvironmentOf } from '../resume/store-environment';
import type { Source } from '../source';
import { assignedIn, attach } from './attach';
import { LaunchFolder, type LaunchFacts } from './launch-folder';
import { LaunchReports } from './launch-reports';
import { withoutLaunchVariables } from './launch-variables';
import { refusalOn } from './refusal';
import { RUNNER, setUpShell } from './shell-setup';

/** The hook of a last turn may still be starting when its agent exits. */
const LINGER_MS = 2000;
/** The file that tells a later broker why a spawned agent has no hooks. */
const REFUSAL = 'refusal';

export interface HookSettings {
  readonly home: Home;
  readonly config: Config;
}

/** What hooks need of the agent that they report to. */
export interface HookedAgent extends Pick<EventEmitter, 'once'> {
  readonly record: AgentRecord;
  readonly source?: Source;
  readonly screen: Screen;
  readonly reader: Pick<EventEmitter, 'on'> & {
    current: { kind: Kind };
    foreground: Foreground | null;
  };
  hooks?: AttachedHooks;
  dispatch(event: { type: 'hooked'; kind?: string }): void;
  report(report: Report): Promise<void>;
  update(changes: Partial<AgentRecord>): Promise<void>;
  notify(text: string): void;
  changed(): void;
}

/** A parser's message goes on to quote the file. */
const causeOf = (error: unknown) => messageOf(error).split('\n')[0] ?? '';

/** The hooks of one instance: those of a spawned agent, or of each agent that is typed into a shell. */
export class AttachedHooks {
  private agent?: HookedAgent;
  private readonly folder: LaunchFolder;
  private launches: LaunchReports[] = [];
  /** The latest agent that was offered hooks and has none, and why. A subcommand needs no reason. */
  private refused?: { pid?: number; reason?: string };
  /** By kind, why a typed agent ended at once. It is not offered hooks in this shell again. */
  private readonly refusals = new Map<string, string>();
  private lingering?: NodeJS.Timeout;

  constructor(
    private readonly settings: HookSettings,
    private readonly instance: string,
  ) {
    this.folder = LaunchFolder.of(settings.home, instance);
  }

  /** Adds hooks to a launch, and the MCP server if it asks for it. `refusal` is that of the launch before. */
  async prepare(
    { kind, kindIsExplicit, mcp }: AgentRecord,
    original: Launch,
    refusal?: string,
  ): Promise<Launch> {
    const { hooks: reports, kinds } = this.settings.config;
    const plan = { ...original, env: withoutLaunchVariables(original.env) };
    if (!reports && !mcp) return plan;
    const found = recognise(plan.command, kinds);
    try {
      if (refusal) throw new Error(refusal);
      if (found && isShell(found) && isInteractive(found) && !kindIsExplicit)
        return setUpShell(plan, found, hookedCommands(kinds), this.folder);
      // Behind ssh or docker the agent's arguments are not ours to change.
      if (found?.kind.hooks && found.kind.name === kind) {
        const {
          args,
          kind: { hooks },
        } = found;
        const attached = await attach({
          plan,
          args,
          hooks,
          mcp,
          facts: { kind, reports },
          folder: this.folder,
        });
        if (attached)
          return { ...plan, command: attached.command, env: { ...plan.env, ...attached.env } };
        this.refused = {};
      }
    } catch (error) {
      if (mcp) throw new AgentsError('failed', `the MCP server cannot be added: ${causeOf(error)}`);
      this.refused = { reason: causeOf(error) };
      this.folder.tryWrite(REFUSAL, causeOf(error));
    }
    if (!mcp) return plan;
    throw new AgentsError(
      'usage',
      '--mcp needs a shell, or a command that directly opens a coding agent with hooks',
      'For any other, add "agents mcp" to its own settings.',
    );
  }

  /** Takes up what the folder holds: a launch just prepared, or those that an earlier broker began. */
  follow(agent: HookedAgent): void {
    this.agent = agent;
    agent.hooks = this;
    if (this.folder.has(REFUSAL)) this.refused = { reason: this.folder.read(REFUSAL) };
    agent.once('exit', () => this.linger(() => this.close()));
    agent.once('dispose', () => this.close());
    agent.reader.on('foreground', () => this.followForeground());
    for (const folder of [this.folder, ...this.folder.typedFolders()]) {
      const facts = folder.load();
      if (facts) this.add(folder, facts);
    }
  }

  /** Why the coding agent that has the terminal reports nothing, although its kind could. */
  get missing(): string | null {
    if (!this.agent?.source || !this.settings.config.hooks) return null;
    const { current, foreground } = this.agent.reader;
    const { name, hooks } = current.kind;
    if (!hooks || this.launches.some(({ facts }) => facts.kind === name && !facts.typed))
      return null;
    if (this.refused && [undefined, foreground?.pid].includes(this.refused.pid))
      return this.refused.reason ? `no hooks: ${this.refused.reason}` : null;
    if (!this.runner) return `no hooks: ${name} runs behind another program`;
    const isStandIn = foreground?.argv.some((word) => word.startsWith(this.folder.path));
    if (isStandIn || this.launchOf(foreground?.pid)) return null;
    return `no hooks: ${name} was not found through PATH; start it with "${RUNNER} COMMAND"`;
  }

  /** For a spawned agent that has ended: why, if it was for what we added to its command. */
  get refusal(): string | undefined {
    const launch = this.launches.find(({ facts }) => !facts.typed);
    return launch && this.refusalOf(launch);
  }

  /** In a shell with stand-ins, the command that runs another with hooks, and past any alias. */
  get runner(): string | undefined {
    return this.folder.has(`bin/${RUNNER}`) ? RUNNER : undefined;
  }

  /** What is known of the typed agent with this pid, whose process shows our arguments too. */
  typedAs(pid: number): Pick<AgentRecord, 'inner' | 'conversation'> | undefined {
    const { typed, conversation: id, kind = '' } = this.launchOf(pid)?.facts ?? {};
    return typed ? { inner: typed, conversation: id ? { id, kind } : null } : undefined;
  }

  async receive({ launch, pid, event }: Request<'hook'>): Promise<void> {
    const reports = this.launches.find(
      ({ folder }) => folder.name === (launch ?? this.folder.name),
    );
    if ('text' in event) reports?.receive(pid, event.text);
    await reports?.catchUp();
  }

  /** A stand-in asks how to run the command that it was given. */
  async attachTyped({ pid, ...plan }: Request<'typed'>): Promise<Response<'typed'>> {
    const { hooks: reports, kinds } = this.settings.config;
    const unchanged = { command: plan.command, env: {} };
    const found = recognise(plan.command, kinds);
    const { agent } = this;
    if (!agent || !found?.kind.hooks || !(await this.hasTerminal(agent, pid))) return unchanged;
    const { args, kind } = found;
    // Assignments may hold keys, and are not stored.
    const program = plan.command.slice(0, plan.command.length - args.length);
    const bare = program.slice(program.findLastIndex((word) => /^\w+=/.test(word)) + 1);
    const storeEnv = storeEnvironmentOf(kind, { ...plan.env, ...assignedIn(program) });
    const typed = { command: [...bare, ...args], process: identify(pid) ?? null, storeEnv };
    const folder = this.folder.forTyped(pid);
    const facts = { kind: kind.name, reports, typed };
    this.refused = { pid, reason: this.refusals.get(kind.name) };
    agent.changed();
    if (this.refused.reason) return unchanged;
    const attached = await attach({
      plan,
      args,
      hooks: found.kind.hooks,
      mcp: agent.record.mcp,
      facts,
      folder,
    }).catch((error: unknown) => void (this.refused = { pid, reason: causeOf(error) }));
    agent.changed();
    if (!attached) return unchanged;
    if (!agent.source) return (this.close(), unchanged);
    this.add(folder, attached.facts);
    agent.update({ inner: typed, conversation: null }).catch(logged('saving a typed agent'));
    this.pass(agent, { event: 'session', usage: NO_USAGE });
    return attached;
  }

  /** Writes the files again, after somebody has deleted the broker's folder. */
  restore(): void {
    if (!this.agent?.source) return;
    this.folder.restore();
    for (const { folder, facts } of this.launches) folder.restore(facts);
  }

  close(): void {
    clearTimeout(this.lingering);
    for (const launch of this.launches.splice(0)) launch.close();
    this.folder.remove();
  }

  /** Not so for one in the background, in an editor's window, or that another agent runs. */
  private async hasTerminal({ source, record }: HookedAgent, pid: number): Promise<boolean> {
    const watch = new ProcessWatch({
      source,
      launch: record,
      userKinds: () => this.settings.config.kinds,
    });
    await watch.look();
    return watch.foreground?.pid === pid;
  }

  private refusalOf({ isHeard, facts }: LaunchReports): string | undefined {
    return isHeard || !this.agent ? undefined : refusalOn(this.agent.screen, facts.additions);
  }

  private launchOf(pid: number | undefined): LaunchReports | undefined {
    return this.launches.findLast(
      ({ facts }) => pid !== undefined && facts.typed?.process?.pid === pid,
    );
  }

  private add(folder: LaunchFolder, facts: LaunchFacts): void {
    const { agent } = this;
    const hooks = findKind(facts.kind, this.settings.config.kinds)?.hooks;
    if (!agent || !hooks) return;
    const launch = new LaunchReports(folder, facts, hooks, (report) => this.pass(agent, report));
    this.launches.push(launch);
    if (facts.reports) agent.dispatch({ type: 'hooked', kind: facts.kind });
    launch.start(this.instance);
  }

  private pass(agent: HookedAgent, report: Report): void {
    agent.report(report).catch(logged('storing a report'));
    // An agent may name its conversation before it has drawn anything, while the pane is still a shell.
    const { inner, conversation: stored } = agent.record;
    const conversation = inner?.process && this.typedAs(inner.process.pid)?.conversation;
    if (conversation && !isDeepStrictEqual(conversation, stored))
      agent.update({ conversation }).catch(logged('storing a conversation'));
  }

  private followForeground(): void {
    const { agent } = this;
    if (!agent?.source || !this.launches.some(({ facts }) => facts.typed)) return;
    const { foreground } = agent.reader;
    const facts = this.launchOf(foreground?.pid)?.facts;
    if (foreground?.kind?.isAgent)
      agent.dispatch({ type: 'hooked', kind: facts?.reports ? facts.kind : undefined });
    const hasEnded = ({ facts: { typed } }: LaunchReports) =>
      !typed?.process || !isAlive(typed.process);
    const ended = this.launches.filter(hasEnded);
    if (ended.length === 0) return;
    for (const launch of ended.filter(({ facts }) => !this.refusals.has(facts.kind))) {
      const refusal = this.refusalOf(launch);
      if (!refusal) continue;
      this.refusals.set(launch.facts.kind, refusal);
      agent.notify(`${launch.facts.kind}: ${refusal}; run it again, and it starts without hooks`);
    }
    this.linger(() => {
      this.launches = this.launches.filter((launch) => !ended.includes(launch));
      for (const launch of ended) launch.close();
    });
  }

  private linger(then: () => void): void {
    clearTimeout(this.lingering);
    this.lingering = setTimeout(then, LINGER_MS);
  }
}
