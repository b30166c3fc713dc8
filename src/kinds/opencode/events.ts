import * as z from 'zod';
import type { Report } from '../hooks';

/** More sessions than one OpenCode runs at a time, subagents included. */
const MAX_SESSIONS = 256;

const Session = z.object({ id: z.string(), parentID: z.string().optional() });
const Message = z.object({
  id: z.string(),
  sessionID: z.string(),
  role: z.string(),
  /** The user's message that an assistant's answers. */
  parentID: z.string().optional(),
  time: z.object({ completed: z.number().optional() }),
  finish: z.string().optional(),
  error: z.unknown().optional(),
  /** True on the summary that compaction writes. */
  summary: z.unknown().optional(),
});
const TextPart = z.object({
  type: z.literal('text'),
  id: z.string(),
  sessionID: z.string(),
  messageID: z.string(),
  text: z.string(),
  synthetic: z.boolean().optional(),
});
const event = <T extends string, P extends z.ZodRawShape>(type: T, properties: P) =>
  z.object({ type: z.literal(type), properties: z.object(properties) });
const Event = z.discriminatedUnion('type', [
  event('session.created', { info: Session }),
  event('session.updated', { info: Session }),
  event('session.idle', { sessionID: z.string() }),
  event('message.updated', { info: Message }),
  event('message.part.updated', { part: TextPart }),
]);

interface Conversation {
  isSubagent?: boolean;
  /** The latest message that the person wrote, which is the turn's id. */
  prompt?: string;
  /** The assistant's message in progress: its text by part, and the turn that it belongs to. */
  reply?: { id: string; turn?: string; parts: Map<string, string> };
  /** The user's message announced last. Its text follows, unless it is an old one being updated. */
  announced?: string;
}

/** Follows OpenCode's stream of messages and their parts, and says when a turn starts and stops. */
export class OpenCodeEvents {
  private readonly sessions = new Map<string, Conversation>();

  decode(payload: unknown): Report | undefined {
    const { data } = Event.safeParse(payload);
    switch (data?.type) {
      case 'session.created':
      case 'session.updated':
        this.session(data.properties.info.id).isSubagent = !!data.properties.info.parentID;
        return undefined;
      case 'message.updated':
        return this.onMessage(data.properties.info);
      case 'message.part.updated':
        return this.onText(data.properties.part);
      case 'session.idle': {
        // All that ends a turn after a rejection, an interrupt or an error.
        const { prompt } = this.session(data.properties.sessionID);
        return prompt ? { event: 'stop', turn: prompt } : undefined;
      }
      case undefined:
        return undefined;
    }
  }

  private onMessage(message: z.infer<typeof Message>): Report | undefined {
    const session = this.session(message.sessionID);
    if (session.isSubagent || message.summary === true) return undefined;
    if (message.role === 'user') {
      session.announced = message.id;
      return undefined;
    }
    if (session.reply?.id !== message.id) {
      if (message.time.completed) return undefined;
      // Ids sort by time. A parent later than the prompt is one that OpenCode wrote to carry on.
      const turn = [message.parentID, session.prompt].sort()[0];
      session.reply = { id: message.id, turn, parts: new Map() };
    }
    const goesOn = [undefined, 'tool-calls', 'unknown'].includes(message.finish);
    if (!message.time.completed || message.error || goesOn) return undefined;
    const { turn, parts } = session.reply;
    const answer = [...parts.values()].join('\n') || undefined;
    return { event: 'stop', turn, answer, conversation: message.sessionID };
  }

  private onText(part: z.infer<typeof TextPart>): Report | undefined {
    const session = this.session(part.sessionID);
    if (part.synthetic) return undefined;
    if (part.messageID === session.reply?.id) session.reply.parts.set(part.id, part.text);
    if (part.messageID !== session.announced) return undefined;
    session.prompt = part.messageID;
    return {
      event: 'start',
      turn: part.messageID,
      prompt: part.text,
      conversation: part.sessionID,
    };
  }

  /** Keeps the sessions in the order of their last use. */
  private session(id: string): Conversation {
    const session = this.sessions.get(id) ?? {};
    this.sessions.delete(id);
    this.sessions.set(id, session);
    const [oldest = id] = this.sessions.keys();
    if (this.sessions.size > MAX_SESSIONS) this.sessions.delete(oldest);
    return session;
  }
}
