import * as z from 'zod';
import { Manner, MessageState } from '../../protocol/message';

/** What is stored of a message. A field that is added needs a default, so that old files open. */
export const Message = Manner.extend({
  id: z.string(),
  /** Orders the messages of one broker. */
  number: z.int(),
  createdAt: z.number(),
  agentId: z.string(),
  /** The agent's name when it was last stored, for when the agent is no more. */
  agent: z.string(),
  host: z.string(),
  /** The only kind that may receive it. */
  kind: z.string(),
  /** It was sent to a launcher, such as a wrapper script, so it is also for the agent behind that. */
  orAgent: z.boolean().optional(),
  from: z.string().nullable(),
  text: z.string(),
  state: MessageState,
  /** Null while it is held: that reason changes with the screen. */
  reason: z.string().nullable(),
  setAside: z.string().nullable(),
  /** Why a failure has paused it. */
  paused: z.string().optional(),
});
export type Message = z.infer<typeof Message>;
