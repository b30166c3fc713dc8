import * as z from 'zod';
import type { Fleet } from '../client/fleet';

/** Within the ten minutes that most agents give a tool call. */
const DEFAULT_TIMEOUT_S = 540;

/** What one call of a tool has to work with. */
export interface Call {
  fleet: Fleet;
  /** The client has cancelled the call, or has gone. */
  signal: AbortSignal;
  allowShell: boolean;
  /** The name that the caller's messages carry. */
  sender: () => Promise<string>;
  /** The ids of the messages that this server has sent, which stay its own if it is renamed. */
  sent: Set<string>;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  /** Read by a model, so it says what to do next. */
  description: string;
  input: Input;
  /** Some agents run such a tool without asking the person. */
  readOnly?: boolean;
  /** Text goes to the model as it is, and anything else as JSON. */
  run(input: z.infer<Input>, call: Call): Promise<string | object>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool;
}

export const Address = z.string().describe('NAME, or NAME@HOST, as list_agents gives it');

export const Timeout = z
  .number()
  .min(0)
  .default(DEFAULT_TIMEOUT_S)
  .describe('Seconds to wait at most. The agent works on afterwards');
