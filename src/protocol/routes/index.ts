import type * as z from 'zod';
import { agentRoutes } from './agents';
import { brokerRoutes } from './broker';
import { hostRoutes } from './hosts';
import { resumeRoutes } from './resume';
import { turnRoutes } from './turns';

/** Every command of the broker. Each is `POST /NAME`, with JSON both ways. */
export const routes = {
  ...agentRoutes,
  ...brokerRoutes,
  ...hostRoutes,
  ...resumeRoutes,
  ...turnRoutes,
};

export type Route = keyof typeof routes;
export type Request<R extends Route> = z.infer<(typeof routes)[R]['request']>;
export type Response<R extends Route> = z.infer<(typeof routes)[R]['response']>;
