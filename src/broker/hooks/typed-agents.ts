import type { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../../config/config';
import { findKind, recognise } from '../../kinds';
import type { Report } from '../../kinds/hooks';
import type { Kind } from '../../kinds/kind';
import { NO_USAGE } from '../../protocol/agent';
import type { Request, Response } from '../../protocol/routes';
import { identify, isAlive } from '../../system/process-identity';
import type { Screen } from '../../terminal/screen';
import { movedTo, type AgentRecord } from '../agent-record';
import { logged } from '../log';
import type { Foreground } from '../reading/foreground';
import { ProcessWatch } from '../reading/process-watch';
import { storeEnvironmentOf } from '../resume/store-environment';
import type { Source } from '../source';
import { assignedIn, attach } from './attach';
import type { LaunchFacts, LaunchFolder } from './launch-folder';
import { LaunchReports, LINGER_MS } from './launch-reports';
import { refusalOn } from './refusal';
import { RUNNER } from './shell-setup';

/** What is needed of the pane that they are typed into. */
export interface ShellAgent {
  readonly record: AgentRecord;
  readonly source?: Source;
  readonly screen: Screen;
  readonly reader: Pick<EventEmitter, 'on'> & {
    current: { kind: Kind };
    foreground: Foreground | null;
  };
  dispatch(event: { type: 'hooked' | 'connecting'; kind?: string }): void;
  report(report: Report): Promise<void>;
  update(changes: Partial<AgentRecord>): Promise<void>;
  notify(text: string): void;
}

/** The coding agents that are typed into one shell. Ctrl+Z can leave several alive at once. */
export class TypedAgents {
  /** The command that runs another with hooks, and past any alias. */
  readonly runner = RUNNER;
  launches: LaunchReports[] = [];
  /** By kind, why one ended at once. That kind is not offered hooks in this shell again. */
  private readonly refusals = new Map<string, string>();
  private lingering?: NodeJS.Timeout;

  constructor(
    private readonly shell: ShellAgent,
    private readonly folder: LaunchFolder,
    private readonly config: () => Config,
  ) {
    shell.reader.on('foreground', () => this.followForeground());
    for (const earlier of folder.typedFolders()) {
      const facts = earlier.load();
      if (facts) this.add(earlier, facts);
    }
  }

  /** A stand-in asks how to run the command that it was given. */
  async attach({ pid, ...plan }: Request<'typed'>): Promise<Response<'typed'> | undefined> {
    const { shell } = this;
    const { hooks: reports, kinds } = this.config();
    const found = recognise(plan.command, kinds);
    if (!found?.kind.hooks || !(await this.hasTerminal(pid))) return undefined;
    const folder = this.folder.forTyped(pid);
    const refusal = this.refusals.get(found.kind.name);
    const attached = await attach({ plan, found, folder, reports, mcp: shell.record.mcp, refusal });
    if (!shell.source) return void this.folder.remove();

    // Assignments may hold keys, and are not stored.
    const program = plan.command.slice(0, plan.command.length - found.args.length);
    const command = plan.command.slice(program.findLastIndex((word) => /^\w+=/.test(word)) + 1);
    const storeEnv = storeEnvironmentOf(found.kind, { ...plan.env, ...assignedIn(program) });
    const typed = { command, process: identify(pid) ?? null, storeEnv };
    const facts = { ...attached.facts, typed };
    folder.save(facts);
    this.add(folder, facts);
    // A `cd` on the same line has not been seen, and will not be until the agent draws.
    shell
      .update({ inner: typed, conversation: null, ...movedTo(shell.record, plan.cwd) })
      .catch(logged('saving a typed agent'));
    if (facts.reports) this.pass({ event: 'session', usage: NO_USAGE });
    return { command: attached.command, env: attached.env };
  }

  /** What the record is to say of the one with this pid, whose process shows our arguments too. */
  recordOf(pid: number): Pick<AgentRecord, 'inner' | 'conversation'> | undefined {
    const { typed, conversation: id, kind = '' } = this.factsOf(pid) ?? {};
    return typed ? { inner: typed, conversation: id ? { id, kind } : null } : undefined;
  }

  /** Why the one that has the terminal has no hooks. */
  get missing(): string | undefined {
    const { current, foreground } = this.shell.reader;
    const facts = this.factsOf(foreground?.pid);
    const isStandIn = foreground?.argv.some((word) => word.startsWith(this.folder.path));
    if (facts || isStandIn) return facts?.refusal;
    return `${current.kind.name} was not found through PATH; start it with "${RUNNER} COMMAND"`;
  }

  close(): void {
    clearTimeout(this.lingering);
    for (const launch of this.launches.splice(0)) launch.close();
  }

  /** Not so for one in the background, in an editor's window, or that another agent runs. */
  private async hasTerminal(pid: number): Promise<boolean> {
    const { source, record: launch } = this.shell;
    const watch = new ProcessWatch({ source, launch, userKinds: () => this.config().kinds });
    await watch.look();
    return watch.foreground?.pid === pid;
  }

  private factsOf(pid: number | undefined): LaunchFacts | undefined {
    return this.launches.findLast(({ facts }) => pid && facts.typed?.process?.pid === pid)?.facts;
  }

  private add(folder: LaunchFolder, facts: LaunchFacts): void {
    const hooks = findKind(facts.kind, this.config().kinds)?.hooks;
    if (!hooks) return;
    const launch = new LaunchReports(folder, facts, hooks, (report) => this.pass(report));
    this.launches.push(launch);
    this.expectReports(facts);
    launch.start(this.shell);
  }

  private expectReports(facts: LaunchFacts | undefined): void {
    this.shell.dispatch({ type: 'hooked', kind: facts?.reports ? facts.kind : undefined });
  }

  private pass(report: Report): void {
    const { shell } = this;
    shell.report(report).catch(logged('storing a report'));
    // An agent may name its conversation before it has drawn anything, while the pane is still a shell.
    const { inner, conversation: stored } = shell.record;
    const conversation = inner?.process && this.recordOf(inner.process.pid)?.conversation;
    if (conversation && !isDeepStrictEqual(conversation, stored))
      shell.update({ conversation }).catch(logged('storing a conversation'));
  }

  private followForeground(): void {
    const { foreground } = this.shell.reader;
    if (foreground?.kind?.isAgent) this.expectReports(this.factsOf(foreground.pid));
    const ended = this.launches.filter(
      ({ facts: { typed } }) => !typed?.process || !isAlive(typed.process),
    );
    if (ended.length === 0) return;
    for (const launch of ended) this.noteRefusal(launch);
    clearTimeout(this.lingering);
    this.lingering = setTimeout(() => {
      this.launches = this.launches.filter((launch) => !ended.includes(launch));
      for (const launch of ended) launch.close();
    }, LINGER_MS);
  }

  private noteRefusal(launch: LaunchReports): void {
    const { kind } = launch.facts;
    const refusal = !this.refusals.has(kind) && refusalOn(this.shell.screen, launch);
    if (!refusal) return;
    this.refusals.set(kind, refusal);
    this.shell.notify(`${kind}: ${refusal}; run it again, and it starts without hooks`);
  }
}
