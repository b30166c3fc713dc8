import * as z from 'zod';
import { Environment } from './agents';

const Colour = z.string().regex(/^rgb:[0-9a-f]{1,4}\/[0-9a-f]{1,4}\/[0-9a-f]{1,4}$/i);

export const brokerRoutes = {
  status: {
    request: z.object({}),
    response: z.object({
      pid: z.int(),
      version: z.string(),
      socket: z.string(),
      /** What went wrong when the store was opened, such as a file that was set aside. */
      warnings: z.array(z.string()),
    }),
  },
  stop: { request: z.object({}), response: z.object({}) },
  /** A terminal has attached. Programs are told its colours, and use its SSH agent. */
  attach: {
    request: z.object({
      colours: z.object({ foreground: Colour, background: Colour }).optional(),
      sshAuthSock: z.string().optional(),
    }),
    response: z.object({}),
  },
  /** A bridge has started in this environment. Launches with no `callerEnv` log in from it. */
  login: {
    request: z.object({ env: Environment, attach: z.boolean().optional() }),
    response: z.object({}),
  },
  /** The arrangement of the panes. The broker stores it; only the TUI reads its fields. */
  getLayout: { request: z.object({}), response: z.object({ layout: z.json() }) },
  setLayout: { request: z.object({ layout: z.json() }), response: z.object({}) },
};

/** What a broker that was started on demand tells its starter. Losing a race is a success. */
export type StartReport = { warnings: string[] } | { error: string; hint?: string };
