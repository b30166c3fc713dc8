import * as z from 'zod';
import { AgentRef } from '../agent';
import { EndedTurn, type Happening } from '../events';
import { MAX_GREP_LENGTH } from '../limits';
import { MAX_WAIT_MS } from '../turns';

const About = {
  /** The agent's name. Its id lasts through renames. */
  agent: z.string(),
  agentId: z.string(),
  host: z.string(),
  project: z.string().nullable(),
};

/** An event's place in its broker's list. The time tells a list that has been started anew. */
export const Cursor = z.object({ seq: z.int().min(0), at: z.number() });
export type Cursor = z.infer<typeof Cursor>;

/** What belongs to a type is passed on unchecked, so that a later release's types get through. */
export const AgentEvent = z.looseObject({ ...Cursor.shape, type: z.string(), ...About });
export type AgentEvent = z.infer<typeof AgentEvent>;
export type NewEvent = Happening & Pick<AgentEvent, keyof typeof About>;

export const LoggedTurn = z.object({ ...About, ...EndedTurn.shape, outcome: z.string() });
export type LoggedTurn = z.infer<typeof LoggedTurn>;

/** A duration ago and not a time, since two machines' clocks differ. */
const WithinMs = z.number().min(0).optional();

export const historyRoutes = {
  /** The newest turns that match, oldest first. `earlier` is the `before` of the page before. */
  log: {
    request: z.object({
      /** A name may be that of an agent that has been removed. */
      agent: AgentRef.optional(),
      message: z.string().optional(),
      /** Plain text in the prompt, the answer or the failure, in either case. */
      grep: z.string().max(MAX_GREP_LENGTH).optional(),
      withinMs: WithinMs,
      before: z.int().optional(),
      limit: z.int().min(1).optional(),
    }),
    response: z.object({ turns: z.array(LoggedTurn), earlier: z.int().nullable() }),
  },
  /** The next events after a cursor, or else the first that are `withinMs` old. It waits for one. */
  events: {
    request: z.object({
      after: Cursor.optional(),
      withinMs: WithinMs,
      timeoutMs: z.number().min(0).max(MAX_WAIT_MS),
    }),
    response: z.object({ events: z.array(AgentEvent), cursor: Cursor }),
  },
  /** Of each running agent's whole process tree, where that is on the broker's machine. */
  resources: {
    request: z.object({}),
    response: z.array(
      z.object({ id: z.string(), cpuPercent: z.number(), memoryBytes: z.number() }),
    ),
  },
};
