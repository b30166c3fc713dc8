import * as z from 'zod';
import { Environment } from './agents';

const Colour = z.string().regex(/^rgb:[0-9a-f]{1,4}\/[0-9a-f]{1,4}\/[0-9a-f]{1,4}$/i);

const Pixels = z.int().min(1).max(999);

/** What the person's terminal has said of itself, for programs that ask. */
const TerminalFacts = z.object({
  colours: z.object({ foreground: Colour, background: Colour }).optional(),
  cellPixels: z.object({ width: Pixels, height: Pixels }).optional(),
});
export type TerminalFacts = z.infer<typeof TerminalFacts>;

export const brokerRoutes = {
  status: {
    request: z.object({}),
    response: z.object({
      pid: z.int(),
      version: z.string(),
      socket: z.string(),
      /** What went wrong when the store was opened, such as a file that was set aside. */
      warnings: z.array(z.string()),
      /** The pid of the process that holds the terminals. Missing in a release that has none. */
      keeper: z.int().nullish(),
      /** Why this broker is here in place of the build that a restart asked for. */
      fallback: z.string().optional(),
    }),
  },
  /** The broker ends once it has replied, and its keeper starts the next. */
  restart: { request: z.object({}), response: z.object({}) },
  stop: { request: z.object({}), response: z.object({}) },
  /** A terminal has attached. Programs are told about it, and use its SSH agent. */
  attach: {
    request: TerminalFacts.extend({ sshAuthSock: z.string().optional() }),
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

/** What a broker that was started on demand tells its starter. `lost`: the home has another. */
export type StartReport = { warnings: string[]; lost?: boolean } | { error: string; hint?: string };
