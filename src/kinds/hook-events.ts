// What the decoders of several agents have in common.
import * as z from 'zod';
import type { Usage } from '../protocol/agent';
import type { Decoded, Report } from './hooks';

/** An agent may write a message again, but only one of its latest. */
const MAX_REWRITTEN = 256;

const EVENTS: Record<string, Report['event']> = {
  SessionStart: 'session',
  UserPromptSubmit: 'start',
  // It also comes for a tool that another hook then allows, so only the screen says `blocked`.
  PermissionRequest: 'session',
  Stop: 'stop',
  StopFailure: 'failed',
};

const HookEvent = z.object({
  hook_event_name: z.string(),
  session_id: z.string().optional(),
  transcript_path: z.string().nullish(),
  cwd: z.string().optional(),
  prompt_id: z.string().optional(),
  turn_id: z.string().optional(),
  prompt: z.string().optional(),
  last_assistant_message: z.string().nullish(),
  error: z.string().optional().catch(undefined),
  stop_hook_active: z.boolean().optional(),
  tool_name: z.string().optional(),
  tool_input: z.unknown().optional(),
  /** Only a subagent's events have one. */
  agent_id: z.string().nullish(),
});

/** An event in the format of Claude Code's hooks, which other agents have taken up. */
export function decodeHookEvent(payload: unknown): Decoded | undefined {
  const { data } = HookEvent.safeParse(payload);
  const event = data && EVENTS[data.hook_event_name];
  if (!event) return undefined;
  const question = data.tool_name && toolQuestion(data.tool_name, data.tool_input);
  // A subagent's turns are its own, but its questions go to the same person.
  if (data.agent_id) return question ? { event: 'session', question } : undefined;
  // The last message of a failure is the error's text.
  const said = data.last_assistant_message || undefined;
  return {
    event,
    turn: data.prompt_id ?? data.turn_id,
    prompt: data.prompt,
    answer: event === 'stop' ? said : undefined,
    reason: event === 'failed' ? (said ?? data.error) : undefined,
    question,
    conversation: data.session_id,
    cwd: data.cwd,
    revises: data.stop_hook_active,
    transcript: data.transcript_path ?? undefined,
  };
}

const Questions = z.object({ questions: z.array(z.object({ question: z.string() })).min(1) });
const Fields = z.record(z.string(), z.unknown());

/** What a tool asks, or is about to do, in full: its command, or else all that it was given. */
export function toolQuestion(tool: string, input: unknown): string {
  const questions = Questions.safeParse(input).data?.questions;
  if (questions) return questions.map(({ question }) => question).join('\n');
  const fields = Fields.safeParse(input).data ?? {};
  if (typeof fields.command === 'string') return `${tool}: ${fields.command}`;
  const lines = Object.entries(fields).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return [tool, ...lines].join('\n');
}

export type Spent = Partial<
  Pick<Record<keyof Usage, number>, 'inputTokens' | 'outputTokens' | 'costUsd'>
>;

/** Adds up what the messages of one conversation cost. A message that comes again counts once. */
export class UsageTotals {
  private readonly latest = new Map<string, Spent>();

  /** It may be set to the agent's own figure for the messages so far. */
  totals: Spent = {};

  get isEmpty(): boolean {
    return this.latest.size === 0;
  }

  add(message: string, spent: Spent): Spent {
    const before = this.latest.get(message);
    for (const field of ['inputTokens', 'outputTokens', 'costUsd'] as const) {
      if (spent[field] === undefined) continue;
      this.totals[field] = (this.totals[field] ?? 0) + (spent[field] - (before?.[field] ?? 0));
    }
    this.latest.set(message, spent);
    const [oldest = message] = this.latest.keys();
    if (this.latest.size > MAX_REWRITTEN) this.latest.delete(oldest);
    return { ...this.totals };
  }
}
