import type { Usage } from '../protocol/agent';
import type { Environment } from '../protocol/routes/agents';

/** What a hook or `agents report` says. `session` is about no turn: it brings only other facts. */
export interface Report {
  event: 'start' | 'tool' | 'blocked' | 'stop' | 'failed' | 'session';
  turn?: string;
  prompt?: string;
  answer?: string;
  conversation?: string;
  /** Why the turn `failed`. */
  reason?: string;
  /** The whole of what the agent asks or is about to, which a small pane may clip. */
  question?: string;
  /** The totals of the conversation so far. What is left out stays as it was. */
  usage?: Partial<Usage>;
  /** The folder that the agent works in. */
  cwd?: string;
  /** The turn went on after an earlier stop, and this answer replaces that one. */
  revises?: boolean;
  /** Subagents report in the same way, and differ only in their conversation and prompt. */
  unproven?: boolean;
}

/** One launch of an agent, and what the broker offers it. */
export interface Launch {
  /** The program's own arguments. */
  args: string[];
  env: Environment;
  cwd: string;
  /** Private, and removed when the agent ends. */
  folder: string;
  /** A shell command that takes an event on stdin. Absent when hooks are turned off. */
  hook?: string;
  /** The MCP server, if this launch is to have it. */
  mcp?: { command: string; args: string[] };
  read(path: string): string | undefined;
  freePort(): Promise<number>;
  /** Runs the program itself with other arguments. Gives what it printed, however it ended. */
  ask(query: Query): Promise<string>;
}

/** A question to a program, such as for its version. One binary is asked each question once. */
export interface Query {
  args: string[];
  input?: string;
  /** The output that ends the wait. */
  until: RegExp;
  /** A variable that is to name an empty folder, so that the program leaves the user's alone. */
  scratchVariable?: string;
}

/** Server-sent events on a loopback port. */
export interface EventSource {
  port: number;
  path: string;
  auth?: string;
  /** The JSON at these paths makes up for a gap in the stream. `{id}` stands for the conversation. */
  missed?: string[];
}

/** Makes the launch's folder a view of another, with the launch's files added. */
export interface Mirror {
  of: string;
  /** Folders that must exist there. */
  shared: string[];
  /**
   * Files whose every change, and removal, reaches the original at once. With `part`, a pattern,
   * only a change to the text that it matches does.
   */
  signIn?: { file: string; part?: string }[];
}

/** How a launch changes. Nothing here touches a file of the user's. */
export interface Attachment {
  args?: string[];
  env?: Environment;
  /** By their paths within the launch's folder. */
  files?: Record<string, string>;
  mirror?: Mirror;
  events?: EventSource;
}

export interface Decoded extends Report {
  /** A file of JSON lines that the agent appends to. Each line is then an event too. */
  transcript?: string;
}

export type Decoder = (payload: unknown) => Decoded | undefined;

export interface Hooks {
  /**
   * Gives nothing for a launch that is best left as it is, such as of a subcommand. Where hooks
   * cannot be had, it throws an error that says why.
   */
  attach(launch: Launch): Attachment | undefined | Promise<Attachment | undefined>;
  /** Makes the reader of one launch's events. It gives nothing for those that do not matter. */
  decoder(): Decoder;
  /** The lines of a transcript that are worth parsing. */
  transcriptLines?: RegExp;
  /** Some of its hooks are run by another process, and are known only by their conversation. */
  reportsIndirectly?: boolean;
}

/** The name under which an agent knows our MCP server, and our Gemini extension. */
export const OWN_NAME = 'agents';

/** A wait has its own deadline, so the agent's limit on a tool call is put out of the way. */
export const MCP_TIMEOUT_MS = 86_400_000;
