import type * as z from 'zod';
import { agentRoutes } from './agents';
import { attachmentRoutes } from './attachments';
import { brokerRoutes } from './broker';
import { choiceRoutes } from './choices';
import { commentRoutes } from './comments';
import { historyRoutes } from './history';
import { hostRoutes } from './hosts';
import { messageRoutes } from './messages';
import { resumeRoutes } from './resume';
import { turnRoutes } from './turns';
import { worktreeRoutes } from './worktrees';

/** Every command of the broker. Each is `POST /NAME`, with JSON both ways. */
export const routes = {
  ...agentRoutes,
  ...attachmentRoutes,
  ...brokerRoutes,
  ...choiceRoutes,
  ...commentRoutes,
  ...historyRoutes,
  ...hostRoutes,
  ...messageRoutes,
  ...resumeRoutes,
  ...turnRoutes,
  ...worktreeRoutes,
};

export type Route = keyof typeof routes;
export type Request<R extends Route> = z.infer<(typeof routes)[R]['request']>;
export type Response<R extends Route> = z.infer<(typeof routes)[R]['response']>;
