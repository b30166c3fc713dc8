import * as z from 'zod';
import { AgentRef } from '../agent';
import { MAX_ATTACHMENT_BYTES } from '../limits';

export const attachmentRoutes = {
  /** One piece of a file for an agent. Pieces come in order, and one may come again. */
  storeAttachment: {
    request: z.object({
      agent: AgentRef,
      /** Made by the client, and the same for every piece. */
      id: z.uuid(),
      name: z.string().max(1000),
      size: z.int().min(0).max(MAX_ATTACHMENT_BYTES),
      offset: z.int().min(0),
      base64: z.base64(),
    }),
    /** The file's path on the agent's host, once it is whole. */
    response: z.object({ path: z.string().nullable() }),
  },
};
