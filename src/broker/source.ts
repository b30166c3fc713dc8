import type { EventEmitter } from 'node:events';
import type { Size } from '../protocol/agent';

export interface SourceEvents {
  data: [bytes: Uint8Array];
  /** After the last `data`. A signal counts as 128 plus its number; null if the status is lost. */
  exit: [code: number | null];
  /** The program has stopped reading its input, or has begun again. */
  backpressure: [active: boolean];
  /** The terminal has this size from here on in the stream. */
  resize: [size: Size];
}

/** Where one process's bytes come from and go to. All above it is the same for every source. */
export interface Source extends EventEmitter<SourceEvents> {
  readonly pid: number | null;
  /** The terminal's device, where it is on this machine. */
  readonly tty?: string;
  /** Resolves once the bytes are written, in order. Rejects if they never will be. */
  write(bytes: Uint8Array): Promise<void>;
  /** Asks for a size; `resize` is emitted if it is granted. */
  resize(size: Size): void;
  /** Ends the process and whatever it runs. Resolves after `exit`. */
  kill(): Promise<void>;
}
