// The text frames of the WebSockets. On the output and input sockets, binary frames
// are the program's output and the person's keys.
import * as z from 'zod';
import { AgentInfo, Size } from './agent';
import { Argument } from './routes/agents';

/** Broker to client on `/events`. The first frame is `agents`. */
export const EventFrame = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('agents'),
    agents: z.array(AgentInfo),
    /** The broker before this one was ended by `broker stop`, and not by a crash or a shutdown. */
    afterStop: z.boolean().optional(),
  }),
  z.object({ type: z.literal('agent'), agent: AgentInfo }),
  z.object({ type: z.literal('removed'), id: z.string() }),
  /** Something that a route lists has changed; whoever shows it asks again. */
  z.object({ type: z.literal('changed'), topic: z.enum(['hosts', 'messages']) }),
  z.object({ type: z.literal('stopping') }),
]);
export type EventFrame = z.infer<typeof EventFrame>;

/** Broker to client on `/output?instance=`. The first frame is a snapshot, and more may follow. */
export const OutputFrame = z.discriminatedUnion('type', [
  /** Replaces the viewer's screen: `data` is written to a reset terminal of this size. */
  z.object({ type: z.literal('snapshot'), size: Size, data: z.string() }),
  z.object({ type: z.literal('resize'), size: Size }),
  /** The process has ended, and all of its output has been sent. */
  z.object({ type: z.literal('ended') }),
  /** The program copied text with OSC 52; `data` is base64. */
  z.object({ type: z.literal('clipboard'), data: z.base64() }),
]);
export type OutputFrame = z.infer<typeof OutputFrame>;

/** Client to broker on `/output`. */
export const ViewerFrame = z.discriminatedUnion('type', [
  /** How many bytes of frames the viewer has taken in so far, which bounds what is in flight. */
  z.object({ type: z.literal('received'), bytes: z.int() }),
  /** The output of a pane without the focus may be batched. */
  z.object({ type: z.literal('focus'), focused: z.boolean() }),
]);
export type ViewerFrame = z.infer<typeof ViewerFrame>;

/** Broker to client on `/input?id=&instance=`. The first frame is `identity`. */
export const InputFrame = z.discriminatedUnion('type', [
  /** The agent's current instance. The broker types only if it is the one that was asked for. */
  z.object({ type: z.literal('identity'), instance: z.string().nullable() }),
  /** The program has stopped reading its input, or has begun again. */
  z.object({ type: z.literal('backpressure'), active: z.boolean() }),
  /** The broker has lost its own way to the program, or has it back. */
  z.object({ type: z.literal('outage'), active: z.boolean() }),
  /** Keys reached nobody, although the socket is fine. */
  z.object({ type: z.literal('dropped'), reason: z.string() }),
]);
export type InputFrame = z.infer<typeof InputFrame>;

/** Client to broker on `/input`. */
export const DriverFrame = z.discriminatedUnion('type', [
  /** The size of the pane. It applies while this client is alone or the last to type or `take`. */
  z.object({
    type: z.literal('size'),
    size: Size,
    take: z.boolean(),
    /** A Relay worker's delivery mode is not to be switched for this client's drafts. */
    passthrough: z.boolean().optional(),
  }),
]);
export type DriverFrame = z.infer<typeof DriverFrame>;

/** Client to broker on `/exec?id=`. `run` comes first. Binary frames are the command's stdin. */
export const ExecRequestFrame = z.discriminatedUnion('type', [
  /** With a size, the command gets a terminal. */
  z.object({ type: z.literal('run'), command: z.array(Argument).min(1), size: Size.optional() }),
  z.object({ type: z.literal('resize'), size: Size }),
  z.object({ type: z.literal('end') }),
]);
export type ExecRequestFrame = z.infer<typeof ExecRequestFrame>;

/** The last frame to the client. Binary frames before it are output, after a byte: 1 or 2, its stream. */
export const ExecEndFrame = z.object({ code: z.int(), error: z.string().optional() });
export type ExecEndFrame = z.infer<typeof ExecEndFrame>;
