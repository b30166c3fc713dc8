import * as z from 'zod';
import { decodeHookEvent } from '../hook-events';
import type { Decoder, Report } from '../hooks';

export const TRANSCRIPT_LINES = /"type":"(token_count|task_complete|turn_aborted)"/;

const Tokens = z.object({
  input_tokens: z.number(),
  output_tokens: z.number(),
  total_tokens: z.number(),
});
const Line = z.object({
  type: z.literal('event_msg'),
  payload: z.object({
    type: z.string(),
    turn_id: z.string().nullish(),
    error: z.object({ message: z.string() }).nullish(),
    info: z
      .object({
        total_token_usage: Tokens,
        last_token_usage: Tokens,
        model_context_window: z.number().nullish(),
      })
      .nullish(),
  }),
});

const Notification = z.object({
  type: z.literal('agent-turn-complete'),
  'thread-id': z.string().optional(),
  'turn-id': z.string().optional(),
  /** Every prompt of the conversation so far. */
  'input-messages': z.array(z.string()).default([]),
  'last-assistant-message': z.string().nullish(),
});

/** The hidden request for a title quotes the prompt in one of its own, and is answered in JSON. */
function asksForTitle(prompts: string[], answer: string): boolean {
  return (
    prompts.length === 1 &&
    (/^Generate a .* title .*\n\nUser prompt:\n/.test(prompts[0] ?? '') ||
      (/\n.*prompt:\n/i.test(prompts[0] ?? '') && /^\s*\{\s*"title"\s*:/.test(answer)))
  );
}

function fromNotification(data: z.infer<typeof Notification>): Report | undefined {
  const answer = data['last-assistant-message'] ?? undefined;
  if (asksForTitle(data['input-messages'], answer ?? '')) return undefined;
  return {
    event: 'stop',
    turn: data['turn-id'],
    prompt: data['input-messages'].at(-1),
    answer,
    conversation: data['thread-id'],
    unproven: true,
  };
}

/** A resumed transcript also holds the ends of old turns, so only that of `turn` counts. */
function fromTranscript({ payload }: z.infer<typeof Line>, turn?: string): Report | undefined {
  const { type, turn_id, error, info } = payload;
  if (info) {
    const { total_token_usage: total, last_token_usage: last, model_context_window: size } = info;
    const contextPercent = size ? Math.round((100 * last.total_tokens) / size) : null;
    const usage = { inputTokens: total.input_tokens, outputTokens: total.output_tokens };
    return { event: 'session', usage: { ...usage, contextPercent } };
  }
  if (!turn || turn_id !== turn) return undefined;
  if (type === 'turn_aborted') return { event: 'stop', turn };
  return error ? { event: 'failed', turn, reason: error.message } : undefined;
}

/** Reads Codex's hooks and its transcript, or the `notify` of a version without hooks. */
export function codexDecoder(): Decoder {
  let turn: string | undefined;
  return (payload) => {
    const line = Line.safeParse(payload).data;
    if (line) return fromTranscript(line, turn);
    const notification = Notification.safeParse(payload).data;
    if (notification) return fromNotification(notification);
    const report = decodeHookEvent(payload);
    turn = report?.turn ?? turn;
    return report;
  };
}
