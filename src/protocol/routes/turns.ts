import * as z from 'zod';
import { AgentRef } from '../agent';
import { MAX_WAIT_MS, REPORT_EVENTS } from '../turns';
import { Environment } from './agents';

/** It becomes an argument of a resume command, so it can be neither a flag nor a path. */
export const ConversationId = z
  .string()
  .regex(/^\w[\w.:-]{0,127}$/, 'an id is 1 to 128 letters, digits, "_", ".", ":" or "-"');

const OneAgent = z.object({ agent: AgentRef });
const Nothing = z.object({});

export const turnRoutes = {
  report: {
    request: OneAgent.extend({
      event: z.enum(REPORT_EVENTS),
      turn: z.string().min(1).max(256).optional(),
      prompt: z.string().optional(),
      answer: z.string().optional(),
      /** Why a turn `failed`. */
      reason: z.string().optional(),
      session: ConversationId.optional(),
      /** Made up by the sender, who may then ask the next broker too. The report counts once. */
      once: z.string().max(64).optional(),
    }),
    response: Nothing,
  },
  /** An event as the agent gave it to our hook. It is in a `file` of the launch's folder, if there was room. */
  hook: {
    request: z.object({
      instance: z.string(),
      /** The name of that folder. */
      launch: z.string().optional(),
      /** The process that ran the hook. */
      pid: z.int().min(1),
      event: z.union([
        z.object({ text: z.string() }),
        z.object({ file: z.string().regex(/^event-[\w.]+$/) }),
      ]),
    }),
    response: Nothing,
  },
  /** How to run a command that was typed into a shell, so that it has hooks. `env` is to be added. */
  typed: {
    request: z.object({
      instance: z.string(),
      /** The process that will become the command. */
      pid: z.int().min(1),
      command: z.array(z.string()),
      env: Environment,
      cwd: z.string(),
    }),
    response: z.object({ command: z.array(z.string()), env: Environment }),
  },
  /** For the turn of `message`, or else of the latest prompt. Safe to ask again. */
  wait: {
    request: OneAgent.extend({
      message: z.string().optional(),
      /** Messages were queued when the wait began, so one that is about to go is waited for. */
      queued: z.boolean().optional(),
      timeoutMs: z.number().min(0).max(MAX_WAIT_MS),
    }),
    response: z.object({
      outcome: z.enum(['done', 'blocked', 'quiet', 'exited', 'timeout']),
      answer: z.string().nullable(),
      screen: z.string(),
      exitCode: z.int().nullable(),
      /** Set when a turn that is `done` has failed. A released client knows no other outcome. */
      failure: z.string().nullish(),
    }),
  },
  result: { request: OneAgent, response: z.object({ answer: z.string().nullable() }) },
  /** Takes a choice, counted from 1. Unless it is `answered`, `reason` says what was typed, if anything. */
  answer: {
    request: OneAgent.extend({ choice: z.int().min(1), question: z.string().optional() }),
    response: z.object({ answered: z.boolean(), reason: z.string().optional() }),
  },
  /** Somebody has looked at the agent, so it is no longer `done`. */
  seen: { request: OneAgent, response: Nothing },
};
