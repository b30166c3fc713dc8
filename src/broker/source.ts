import type { EventEmitter } from 'node:events';
import type { Size, Status } from '../protocol/agent';

export interface SourceEvents {
  data: [bytes: Uint8Array];
  /** Bytes that draw what the terminal has by now. Half of them would pass for another prompt. */
  snapshot: [bytes: Uint8Array];
  /** After the last `data`. A signal counts as 128 plus its number; null if the status is lost. */
  exit: [code: number | null];
  /** The program has stopped reading its input, or has begun again. */
  backpressure: [active: boolean];
  /** The terminal has this size from here on in the stream. */
  resize: [size: Size];
  /** `pid` or `condition` may be different. */
  change: [];
}

/** What a source knows that the screen does not show. */
export interface Condition {
  /** Takes the place of the status that the screen and the turns give. */
  status?: Status;
  /** Why no message may go now, whatever the screen reads as. */
  doubt?: string;
  /** The doubt should end in a moment, with nobody doing anything. */
  settling?: boolean;
  /** Keys that we never see can reach the program. */
  otherTypists?: boolean;
  /** One line for the border. */
  notice?: string;
  /** Why it takes no keys now. They are then known not to be in the input line. */
  refusal?: string;
  /** Writes fail until a lost connection is back. */
  inputLost?: boolean;
}

/** A client through which a person can type. */
export interface Driver {
  /** The source is to change nothing for the person's sake but the size. */
  passthrough: boolean;
}

/** Where one process's bytes come from and go to. All above it is the same for every source. */
export interface Source extends EventEmitter<SourceEvents> {
  readonly pid: number | null;
  /** The terminal's device, where it is on this machine. */
  readonly tty: string | undefined;
  /** The process has no terminal at all. */
  readonly headless: boolean;
  /** Something nearer to the program answers its queries, so the screen must not. */
  readonly answersQueries: boolean;
  readonly condition: Condition;
  /** Resolves once the bytes are written, in order. Rejects if they may never be. */
  write(bytes: Uint8Array): Promise<void>;
  /** Asks for a size, which may be the present one; `resize` is emitted if it changes. */
  resize(size: Size): void;
  /** Asks for no more `data` for now, which soon makes the program wait, where that can be done. */
  setPaused(paused: boolean): void;
  /** Emits the `data` that a pause has kept waiting, before it returns. */
  poll(): void;
  /** Ends the process and whatever it runs. Resolves after `exit`. */
  kill(): Promise<void>;
  /** Resolves once the screen has all that the terminal showed before we came, or says why not. */
  drawn(): Promise<void>;
  /** A client has begun to drive the process or, without `driver`, has left. */
  setDriver(client: object, driver?: Driver): void;
}
