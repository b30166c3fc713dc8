import * as z from 'zod';

export const MessageState = z.enum(['held', 'delivering', 'delivered', 'unconfirmed', 'cancelled']);
export type MessageState = z.infer<typeof MessageState>;

/** Made by the sender, so that asking again after a lost link cannot make a second message. */
export const MessageId = z.string().regex(/^\w[\w-]{0,63}$/, 'an id is 1 to 64 letters or digits');

/** How a message is to be delivered. */
export const Manner = z.object({
  /** Without the sender's name, the defusing of commands and the closing space. */
  raw: z.boolean().optional(),
  noEnter: z.boolean().optional(),
  interrupt: z.boolean().optional(),
  aroundDraft: z.boolean().optional(),
});
export type Manner = z.infer<typeof Manner>;

export const MessageStatus = z.object({
  id: z.string(),
  state: MessageState,
  /** Why it is held, unconfirmed or cancelled. */
  reason: z.string().nullable(),
  /** It is held because the turn before it failed. */
  paused: z.boolean().optional(),
});
export type MessageStatus = z.infer<typeof MessageStatus>;

export const MessageInfo = MessageStatus.extend({
  agent: z.string(),
  host: z.string(),
  agentId: z.string(),
  text: z.string(),
  /** The agent that sent it. */
  from: z.string().nullable(),
  /** In milliseconds since the epoch. */
  createdAt: z.number(),
  /** What was cleared from the input line to make room for it. */
  setAside: z.string().nullable(),
});
export type MessageInfo = z.infer<typeof MessageInfo>;
