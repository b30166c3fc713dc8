// All about processes and terminals that differs between Linux and macOS.
import type { TerminalFlags } from '../../kinds/read/reading';
import { askProgram } from '../child';

/** An agent sits under a few launchers at most. A build in the foreground may have hundreds of jobs. */
export const MAX_GROUP_SIZE = 12;

export interface Running {
  group: number;
  /** In the system's own words. It is only compared. */
  startedAt: string;
  stopped: boolean;
}

export interface Process {
  pid: number;
  argv: string[];
  /** The system gave one line, so an argument that holds a space has become several. */
  isSplit?: boolean;
}

export interface Measured {
  pid: number;
  parent: number;
  /** Its session, or on macOS its group. It keeps that when its parent ends. */
  session: number;
  /** With that of the children that it has collected. */
  cpuMs: number;
  memoryBytes(): number;
}

/** A terminal's device, and the process that it was opened for. */
export interface Terminal {
  pid: number;
  tty: string;
}

/** A TCP connection within 127.0.0.1. */
export interface Ports {
  server: number;
  client: number;
}

export interface Platform {
  /** Whether each look at a process costs a subprocess. */
  readonly looksAreCostly: boolean;
  /** Whether watching a folder reports all that happens below it. */
  readonly watchesWholeTree: boolean;
  /** About how much output a terminal holds before its program has to wait. */
  readonly outputBytes: number;
  /** The kernel cuts a longer line that it collects itself. */
  readonly lineBytes: number;
  /** Runs the words after it as the leader of a new session, under the same pid. */
  readonly newSession: readonly [tool: string, ...args: string[]];

  bootId(): string;
  /** Nothing if the process has ended, even if nobody has collected it yet. Throws if unsure. */
  describe(pid: number): Running | undefined;
  /** The user's processes that were started with this `NAME=value`. It reads the whole process table. */
  processesWith(variable: string): number[];
  /** Each `NAME=value` that a process was started with. Empty if that cannot be known. */
  variablesOf(pid: number): string[];
  allProcesses(): Promise<Measured[]>;
  workingFolder(pid: number): Promise<string | undefined>;
  /** The paths of what it has open. Empty if that cannot be known. */
  openFiles(pid: number): string[];
  /** Whether one of these has accepted the connection. Any user can listen on a loopback port. */
  isAcceptedBy(pids: number[], ports: Ports): Promise<boolean>;
  /** The file that the user's process of this name is running, if it listens at `path`. Only Linux says. */
  programListeningAt(path: string, name: RegExp): string | undefined;

  /** The leader of the terminal's foreground group, and then those of its descendants that read the terminal. */
  foregroundGroup(terminal: Terminal): Promise<Process[]>;
  /** The children of a process, each with its terminal. */
  childTerminals(parent: number): Promise<Terminal[]>;
  terminalFlags(tty: string): Promise<TerminalFlags>;

  /** What the children of this process will lack, because of how it was started. */
  sessionWarning(): string | undefined;
}

export const toolPath = () => `/bin:/usr/bin:/usr/sbin:${process.env.PATH}`;

/** Node has no binding for `tcgetattr`, so this costs a subprocess. `option` names the device. */
export async function flagsFromStty(option: string, tty: string): Promise<TerminalFlags> {
  const env = { PATH: toolPath() };
  const settings = (await askProgram('stty', [option, tty, '-a'], { env })).split(/\s+/);
  return { canonical: settings.includes('icanon'), echo: settings.includes('echo') };
}
