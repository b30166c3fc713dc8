import * as z from 'zod';
import { Question } from './agent';

/** One turn that has ended, as `agents log` gives it. Times are in milliseconds since the epoch. */
export const EndedTurn = z.object({
  /** Counted from 1 for each agent, through all its instances. */
  turn: z.int(),
  /** The message that began it, and the agent that sent that. */
  message: z.string().nullable(),
  from: z.string().nullable(),
  /** Null if a person entered it unseen, and no hook told of it. */
  prompt: z.string().nullable(),
  /** `quiet`: only the screen showed its end. `exited`: the process ended first. */
  outcome: z.enum(['done', 'quiet', 'failed', 'exited']),
  answer: z.string().nullable(),
  failure: z.string().nullable(),
  startedAt: z.number(),
  endedAt: z.number(),
});
export type EndedTurn = z.infer<typeof EndedTurn>;

const type = <T extends string>(name: T) => z.object({ type: z.literal(name) });
const OfMessage = { message: z.string(), from: z.string().nullable() };

/** What has happened to an agent, before it has its place in the broker's list. */
export const Happening = z.discriminatedUnion('type', [
  type('spawned'),
  type('started').extend(
    EndedTurn.pick({ turn: true, message: true, from: true, prompt: true }).shape,
  ),
  type('blocked').extend({ question: Question }),
  type('done').extend(EndedTurn.shape),
  /** A process that fails between turns has no turn. */
  type('failed').extend(EndedTurn.partial().shape).extend({ failure: z.string() }),
  /** A late report has changed a turn that had ended. This takes the place of the earlier record. */
  type('revised').extend(EndedTurn.shape),
  type('exited').extend({ exitCode: z.int().nullable() }),
  type('held').extend({ ...OfMessage, reason: z.string() }),
  /** A message has been held for so long that it needs the person. */
  type('escalated').extend({ ...OfMessage, reason: z.string() }),
  type('delivered').extend(OfMessage),
  type('unconfirmed').extend({ ...OfMessage, reason: z.string() }),
]);
export type Happening = z.infer<typeof Happening>;
