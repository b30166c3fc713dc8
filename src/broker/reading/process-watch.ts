import { findKind } from '../../kinds';
import type { Kind, UserKinds } from '../../kinds/kind';
import type { ProcessView, TerminalFlags } from '../../kinds/read/reading';
import { unknown } from '../../kinds/unknown';
import { platform } from '../../system/platform';
import type { Process, Terminal } from '../../system/platform/platform';
import { exists } from '../../system/process-identity';
import type { Source } from '../source';
import { foregroundOf, type Foreground } from './foreground';

/** Programs that run a shell on a second terminal, and pass everything through in both directions. */
const WRAPPERS =
  /^(script|asciinema|figterm|qterm|cwterm|kiro-cli-term|inshellisense)$| \(\S*term\)$/;
const MAX_WRAPPERS = 4;
const PSEUDO_TERMINAL = /^\/dev\/(pts\/|ttys)\d+$/;

export interface WatchOptions {
  /** None for an agent that isn't running. Without `tty`, there is no process to look at. */
  source?: Pick<Source, 'pid' | 'tty'> & {
    /** The name of the foreground group's leader, which costs no subprocess. */
    foregroundName?(): string | undefined;
  };
  launch: { kind: string; kindIsExplicit: boolean };
  userKinds: () => UserKinds;
}

/**
 * Who had an agent's terminal at the last look, and so what kind the agent is. A look fails only
 * when the terminal has just closed or the machine is out of processes, and the screen then decides.
 */
export class ProcessWatch {
  foreground: Foreground | null = null;
  /** The kind while a mere command has the terminal, and once the process has ended. */
  host: Kind;
  /** The terminal that `foreground` reads. Behind a wrapper it is not the agent's own. */
  private tty?: string;
  /** What led the foreground group at the last look. */
  private leaderName?: string;

  constructor(
    private readonly options: WatchOptions,
    private readonly system = platform,
  ) {
    const { launch, userKinds } = options;
    // A user's kind may have left the config file since the agent was started.
    this.host = findKind(launch.kind, userKinds()) ?? { ...unknown, name: launch.kind };
  }

  get kind(): Kind {
    return this.options.launch.kindIsExplicit ? this.host : (this.foreground?.kind ?? this.host);
  }

  /** Whether another process or program has the terminal now. */
  async look(): Promise<boolean> {
    const { source, launch, userKinds } = this.options;
    if (!source?.tty || source.pid === null) return false;
    if (this.system.looksAreCostly && this.isSameAgent(source.foregroundName?.())) return false;
    const group = await this.groupOn({ pid: source.pid, tty: source.tty }).catch(() => []);
    const before = this.foreground;
    const now = (this.foreground = foregroundOf(group, userKinds()));
    // A wrapper may end in a shell, and so may `claude; exec bash`.
    const leads = now?.pid === group[0]?.pid;
    if (now?.kind?.isAgent === false && leads && !launch.kindIsExplicit) this.host = now.kind;
    return before?.pid !== now?.pid || before?.program !== now?.program;
  }

  async flags(): Promise<TerminalFlags | null> {
    const tty = this.tty ?? this.options.source?.tty;
    return tty ? this.system.terminalFlags(tty).catch(() => null) : null;
  }

  view(flags: TerminalFlags | null): ProcessView | null {
    const { foreground } = this;
    // `ssh` and `docker exec` put the terminal in raw mode, and say nothing about what runs behind them.
    const tunnelled = this.options.launch.kindIsExplicit && !foreground?.kind && !flags?.canonical;
    return foreground && !tunnelled ? { ...foreground, flags } : null;
  }

  /** An agent that ends, execs a shell or is suspended changes the leader's name, or its own pid goes. */
  private isSameAgent(leaderName: string | undefined): boolean {
    const { foreground, leaderName: before } = this;
    this.leaderName = leaderName;
    // Behind a wrapper, the name is the wrapper's.
    if (!foreground?.kind?.isAgent || this.tty !== this.options.source?.tty) return false;
    return leaderName !== undefined && leaderName === before && exists(foreground.pid);
  }

  /**
   * Looks through wrappers: the known ones, and whatever a shell's start-up file has put in the
   * shell's place. Not through others, since an editor can have a shell in a hidden window.
   */
  private async groupOn({ pid, tty }: Terminal, depth = 0): Promise<Process[]> {
    const group = await this.system.foregroundGroup({ pid, tty });
    const found = foregroundOf(group, this.options.userKinds());
    const replacesShell = found?.pid === pid && this.host.name === 'shell';
    const mayWrap = found && !found.kind && (replacesShell || WRAPPERS.test(found.program));
    const children =
      mayWrap && depth < MAX_WRAPPERS ? await this.system.childTerminals(found.pid) : [];
    const inner = children.find((child) => PSEUDO_TERMINAL.test(child.tty) && child.tty !== tty);
    if (inner) return this.groupOn(inner, depth + 1);
    this.tty = tty;
    return group;
  }
}
