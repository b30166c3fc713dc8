import * as z from 'zod';
import { AgentInfo, AgentRef } from '../agent';
import { Environment } from './agents';

export const resumeRoutes = {
  /** The broker alone decides which command runs. */
  resume: {
    request: z.object({
      agent: AgentRef,
      /** The person chose this agent. Otherwise it comes back only if that is certainly wanted. */
      named: z.boolean(),
      /** Continue the folder's latest conversation, although another agent there is running. */
      latest: z.boolean().optional(),
      callerEnv: Environment.optional(),
    }),
    /** The agent's `notice` says how it came back, or why it was `left`. */
    response: z.object({ outcome: z.enum(['resumed', 'running', 'left']), agent: AgentInfo }),
  },
};
