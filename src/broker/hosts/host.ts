import type { UserKinds } from '../../kinds/kind';
import type { HostStatus } from '../../protocol/host';
import type { Request } from '../../protocol/routes';
import type { Screen } from '../../terminal/screen';
import type { AgentRecord } from '../agent-record';
import type { Seen } from '../reading/agent-reader';
import type { Source } from '../source';

/** How long a command waits for an added host before it goes by what is known. */
export const CATCH_UP_MS = 1500;
/** An added host's agent stays for this long after its end, so that its viewers and waiters learn of it. */
export const LINGER_MS = 500;

/** What only some hosts can do with an agent. `files`: read the folder that it works in. `move`: hand it over to the local host. */
export type Ability = 'rename' | 'resume' | 'files' | 'move';

/** A place where this broker's agents run. All above it is the same for every host. */
export interface Host {
  readonly name: string;
  readonly status: HostStatus;
  /** Why its agents are not known now, if they are not. */
  readonly problem: Error | undefined;
  /** For each ability that it lacks, the reason, worded to follow an agent's name. */
  readonly lacks: Partial<Record<Ability, string>>;
  /** Adopts the agents that an earlier broker stored, and begins to follow the place. */
  start(): void;
  /** Resolves when its agents are as new as they can be had. It never rejects. */
  catchUp(): Promise<void>;
  /** Starts an agent, and gives its id. */
  spawn(request: Request<'spawn'>, signal: AbortSignal): Promise<string>;
  save(record: AgentRecord): Promise<void>;
  forget(id: string): Promise<void>;
  /** The broker is stopping. What is stored stays. */
  stop(): Promise<void>;
}

/** A host that a person has added. Its processes are not ours, and outlive the broker. */
export interface AddedHost extends Host {
  /** The host has been removed: its agents are forgotten, and go on running. */
  close(): Promise<void>;
}

/** What an added host may ask of the broker. */
export interface HostContext {
  userKinds(): UserKinds;
  /** How many rows of history an agent keeps. */
  scrollback(): number;
  /** Makes an instance of an agent, in place of any that has its id or its name. */
  adopt(record: AgentRecord, source: Source): AgentView;
  /** The host's `status` is different. */
  statusChanged(): void;
}

/** What a source may know of its agent. */
export interface AgentView {
  readonly screen: Screen;
  /** The latest reading of the screen. */
  seen(): Seen;
  /** Reads the screen and looks at the process again. */
  readAgain(): Promise<unknown>;
  /** Whether the screen has yet to take in some of the `data`. */
  isBehind(): boolean;
  /** The program works in another folder now. */
  setFolder(cwd: string): void;
  /** The id of the message that is next in line. */
  nextMessage(): string | undefined;
  /** Whether a message is being typed. */
  isDelivering(): boolean;
  onRead(listener: () => void): void;
  /** `seen()` is different. */
  onSeen(listener: () => void): void;
  /** A person's input, just before it is written. */
  onKeys(listener: (bytes: Buffer) => void): void;
  /** What clients are told of the agent is different, such as its number of held messages. */
  onChange(listener: () => void): void;
  /** Takes this instance off the list of agents, unless another has taken its place. */
  unlist(): void;
}
