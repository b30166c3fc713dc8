import * as z from 'zod';
import { toolQuestion, UsageTotals, type Spent } from '../hook-events';
import type { Report } from '../hooks';

/** More sessions than one OpenCode runs at a time, subagents included. */
const MAX_SESSIONS = 256;

export const Cost = z.object({
  cost: z.number().optional(),
  tokens: z
    .object({
      input: z.number(),
      output: z.number(),
      reasoning: z.number(),
      cache: z.object({ read: z.number(), write: z.number() }),
    })
    .optional(),
});
const Failure = z.object({
  name: z.string(),
  data: z.object({ message: z.string().optional(), statusCode: z.number().optional() }).optional(),
});
const Session = Cost.extend({
  id: z.string(),
  parentID: z.string().optional(),
  directory: z.string().optional(),
});
const Message = Cost.extend({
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
  event('session.error', { sessionID: z.string(), error: Failure }),
  event('permission.asked', {
    permission: z.string(),
    patterns: z.array(z.string()).optional(),
    metadata: z.looseObject({}).optional(),
  }),
  event('question.asked', { questions: z.unknown() }),
  event('message.updated', { info: Message }),
  event('message.part.updated', { part: TextPart }),
]);

/** What is fetched after a gap in the stream: a session, and its latest messages. */
const Fetched = Session.required({ tokens: true });
const Missed = z.array(z.object({ info: Message, parts: z.array(z.unknown()) }));

export function spentOn({ cost, tokens }: z.infer<typeof Cost>): Spent {
  if (!tokens) return {};
  const inputTokens = tokens.input + tokens.cache.read + tokens.cache.write;
  return { inputTokens, outputTokens: tokens.output + tokens.reasoning, costUsd: cost };
}

function reasonOf(error: unknown): string | undefined {
  const { name, data } = Failure.safeParse(error).data ?? {};
  if (name === 'MessageAbortedError') return undefined;
  return [data?.statusCode, data?.message ?? name].join(' ').trim() || undefined;
}

interface Conversation {
  folder?: string;
  usage: UsageTotals;
  /** Why the latest turn has failed, unless it still recovers, as it does from a full context. */
  failure?: string;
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
    if (Array.isArray(payload)) return this.onMissed(Missed.safeParse(payload).data ?? []);
    const { data } = Event.safeParse(payload);
    switch (data?.type) {
      case 'session.created':
      case 'session.updated':
        return this.onSession(data.properties.info);
      case 'session.error':
        this.session(data.properties.sessionID).failure = reasonOf(data.properties.error);
        return undefined;
      case 'permission.asked': {
        const { permission, patterns, metadata = {} } = data.properties;
        const input = Object.keys(metadata).length > 0 ? metadata : { patterns };
        return { event: 'session', question: toolQuestion(permission, input) };
      }
      case 'question.asked':
        return { event: 'session', question: toolQuestion('A question', data.properties) };
      case 'message.updated':
        return this.onMessage(data.properties.info);
      case 'message.part.updated':
        return this.onText(data.properties.part);
      case 'session.idle':
        return this.onIdle(this.session(data.properties.sessionID));
      case undefined:
        return this.onFetched(Fetched.safeParse(payload).data);
    }
  }

  private onSession(info: z.infer<typeof Session>): undefined {
    const session = this.session(info.id);
    session.isSubagent = !!info.parentID;
    session.folder = info.directory;
    // What was spent before this launch. From here on the messages tell, and sooner.
    if (session.usage.isEmpty) session.usage.totals = spentOn(info);
  }

  /** All that ends a turn after a rejection, an interrupt or an error. */
  private onIdle({ prompt: turn, failure: reason }: Conversation): Report | undefined {
    if (!turn) return undefined;
    return reason ? { event: 'failed', turn, reason } : { event: 'stop', turn };
  }

  /** Only the last of them can still matter. What they cost is only a part of the session's totals. */
  private onMissed(messages: z.infer<typeof Missed>): Report | undefined {
    let report: Report | undefined;
    for (const { info, parts } of messages) {
      this.onMessage({ ...info, time: {} });
      for (const part of parts.flatMap((it) => TextPart.safeParse(it).data ?? []))
        report = this.onText(part) ?? report;
      const end = this.onMessage(info);
      if (end?.event === 'stop') report = { ...end, usage: undefined };
    }
    const last = messages.at(-1)?.info;
    if (!last?.error) return report;
    return this.onIdle(
      Object.assign(this.session(last.sessionID), { failure: reasonOf(last.error) }),
    );
  }

  private onFetched(info: z.infer<typeof Fetched> | undefined): Report | undefined {
    if (!info) return undefined;
    this.session(info.id).usage.totals = spentOn(info);
    return { event: 'session', usage: spentOn(info) };
  }

  private onMessage(message: z.infer<typeof Message>): Report | undefined {
    const session = this.session(message.sessionID);
    if (session.isSubagent) return undefined;
    if (message.role === 'user') {
      session.announced = message.id;
      return undefined;
    }
    const isNew = session.reply?.id !== message.id;
    if (isNew && message.time.completed && message.summary !== true) return undefined;
    const counts = message.tokens && message.time.completed;
    const usage = counts ? session.usage.add(message.id, spentOn(message)) : undefined;
    const progress: Report | undefined = usage && { event: 'session', usage };
    if (message.summary === true) return progress;
    if (isNew) {
      // Ids sort by time. A parent later than the prompt is one that OpenCode wrote to carry on.
      const turn = [message.parentID, session.prompt].sort()[0];
      session.reply = { id: message.id, turn, parts: new Map() };
      session.failure = undefined;
    }
    const goesOn = [undefined, 'tool-calls', 'unknown'].includes(message.finish);
    if (!session.reply || !message.time.completed || message.error || goesOn) return progress;
    const { turn, parts } = session.reply;
    const answer = [...parts.values()].join('\n') || undefined;
    return { event: 'stop', turn, answer, usage, conversation: message.sessionID };
  }

  private onText(part: z.infer<typeof TextPart>): Report | undefined {
    const session = this.session(part.sessionID);
    if (part.synthetic) return undefined;
    if (part.messageID === session.reply?.id) session.reply.parts.set(part.id, part.text);
    if (part.messageID !== session.announced) return undefined;
    session.prompt = part.messageID;
    session.failure = undefined;
    return {
      event: 'start',
      turn: part.messageID,
      prompt: part.text,
      conversation: part.sessionID,
      cwd: session.folder,
    };
  }

  /** Keeps the sessions in the order of their last use. */
  private session(id: string): Conversation {
    const session = this.sessions.get(id) ?? { usage: new UsageTotals() };
    this.sessions.delete(id);
    this.sessions.set(id, session);
    const [oldest = id] = this.sessions.keys();
    if (this.sessions.size > MAX_SESSIONS) this.sessions.delete(oldest);
    return session;
  }
}
