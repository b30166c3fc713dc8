// What we read of Relay's replies and frames. Its releases add fields and kinds, which are ignored.
import * as z from 'zod';
import { Size } from '../../../protocol/agent';

/** Brokers before 12 give no `generation`, and `pid` is null until the program has started. */
export const Identity = z.object({
  generation: z.string().nullish(),
  workerPid: z.int().nullish(),
  pid: z.int().nullish(),
});
export type Identity = z.infer<typeof Identity>;

export function isSameProcess(a: Identity, b: Identity): boolean {
  if (a.generation ?? b.generation) return a.generation === b.generation;
  return a.workerPid === b.workerPid && (!a.pid || !b.pid || a.pid === b.pid);
}

export function isIdentified({ generation, workerPid, pid }: Identity): boolean {
  return Boolean(generation ?? workerPid ?? pid);
}

export const Listing = Identity.extend({
  name: z.string(),
  cli: z.string().nullish(),
  provider: z.string().nullish(),
  runtime: z.string().nullish(),
  runtime_kind: z.string().nullish(),
  current_state: z.string().nullish(),
  /** Relay's own messages that it has yet to type, or to see taken. */
  pending_messages: z.int().nullish(),
});
export type Listing = z.infer<typeof Listing>;

export function isHeadless({ runtime_kind: kind, runtime }: Listing): boolean {
  return (kind ?? runtime ?? 'pty') !== 'pty';
}

/** `offset` is how many bytes the PTY had given by then. Brokers before 11 leave it out. */
export const Snapshot = Size.extend({
  offset: z.int().optional(),
  screen: z.base64().transform((text) => Buffer.from(text, 'base64').toString()),
});
export type Snapshot = z.infer<typeof Snapshot>;

export const RelayEvent = z.object({
  kind: z.string(),
  name: z.string().nullish(),
  generation: z.string().nullish(),
  delivery_id: z.string().nullish(),
  reason: z.string().nullish().catch(null),
  chunk: z.string().optional(),
  offset: z.int().optional(),
});
export type RelayEvent = z.infer<typeof RelayEvent>;

export interface OutputChunk {
  chunk: string;
  offset?: number;
}

export const InputReply = z.object({
  type: z.enum(['pty_input_ready', 'pty_input_ack', 'pty_input_error']),
  code: z.string().optional(),
});
export type InputReply = z.infer<typeof InputReply>;

export const ResizeReply = z.object({
  applied: z.boolean().default(true),
  reason: z.string().nullish(),
});

export const ModeReply = z.object({
  mode: z.string(),
  matched: z.boolean().default(true),
  revision: z.string().optional(),
  flushed: z.int().optional(),
});
export type ModeReply = z.infer<typeof ModeReply>;

export interface ModeChange {
  mode: 'auto_inject' | 'manual_flush';
  expected_mode: ModeChange['mode'];
  expected_revision?: string;
}
