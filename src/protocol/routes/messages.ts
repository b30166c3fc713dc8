import * as z from 'zod';
import { Activity, AgentRef, Composer } from '../agent';
import { Manner, MessageId, MessageInfo, MessageStatus } from '../message';
import { MAX_WAIT_MS } from '../turns';

const OneMessage = z.object({ id: z.string() });

export const messageRoutes = {
  /** Answers once the message is on the disk. Safe to ask again with the same `id`. */
  send: {
    request: Manner.extend({
      agent: AgentRef,
      id: MessageId,
      text: z.string(),
      from: z.string().min(1).max(256).optional(),
      /**
       * Refuses a shell, and any other program that might run the text. With `from`, which says that
       * no person sends it, also a coding agent that approves its own tools.
       */
      agentsOnly: z.boolean().optional(),
    }),
    response: MessageStatus.extend({ agentId: z.string() }),
  },
  /** Answers when the message has left the queue, or has come to what `until` names. */
  follow: {
    request: OneMessage.extend({
      /** `held`: it is known to stay in the queue. `stranded`: it is paused, or its agent has no process. */
      until: z.enum(['held', 'stranded']).optional(),
      timeoutMs: z.number().min(0).max(MAX_WAIT_MS),
    }),
    response: MessageStatus.extend({ stranded: z.boolean() }),
  },
  /** Oldest first, with the latest of those that have left the queue. */
  inbox: {
    request: z.object({
      agent: AgentRef.optional(),
      /** Cuts each text to this many characters. */
      preview: z.int().min(0).optional(),
    }),
    response: z.array(MessageInfo),
  },
  /** Withdraws a held message, or dismisses an unconfirmed one. */
  cancel: { request: OneMessage, response: MessageStatus },
  /** Puts an unconfirmed message at the end of its queue. */
  resend: { request: OneMessage, response: MessageStatus },
  /** Lets the messages go that a failure has paused: all, or those of the agent `from`. */
  continue: {
    request: z.object({ agent: AgentRef, from: z.string().optional() }),
    response: z.object({}),
  },
  explain: {
    request: z.object({ agent: AgentRef }),
    response: z.object({
      /** For the next message, or else for one that was sent now. */
      gate: z.enum(['open', 'shut']),
      reason: z.string(),
      held: z.int(),
      kind: z.string(),
      composer: Composer,
      activity: Activity,
      draft: z.string().nullable(),
      /** What on the screen gave that reading. */
      evidence: z.string(),
      cursor: z.object({ x: z.int(), y: z.int() }),
      rows: z.array(z.object({ y: z.int(), text: z.string() })),
    }),
  },
};
