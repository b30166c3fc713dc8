import * as z from 'zod';
import { AgentInfo, AgentRef } from '../agent';
import { Host, KnownHost, TmuxHost, Box } from '../host';
import { MAX_AGENTS } from '../limits';
import { Environment } from './agents';

const OneHost = z.object({ name: z.string() });
const Nothing = z.object({});

export const hostRoutes = {
  /** The client has tested a box; the broker tests any other host. */
  addHost: { request: Host, response: Nothing },
  /** Its agents go on running. */
  removeHost: { request: OneHost, response: Nothing },
  /** In the order in which they were added. `catchUp` first asks one host that is no box, or all, for news. */
  listHosts: {
    request: z.object({
      catchUp: z.union([z.string(), z.literal(true)]).optional(),
      /** Without it, the reply holds only the types that the first release knew. */
      everyType: z.boolean().optional(),
    }),
    response: z.array(KnownHost),
  },
  /** The coding agents in a tmux server that need not be a host. It changes nothing there. */
  countTmuxAgents: { request: TmuxHost, response: z.object({ count: z.int() }) },
  /** Ends an idle coding agent in its tmux pane, and resumes it as a local one. `check` only says why not. */
  move: {
    request: z.object({
      agent: AgentRef,
      check: z.boolean().optional(),
      callerEnv: Environment.optional(),
    }),
    response: AgentInfo,
  },
  /** Notes the way to a box that could not be added for lack of this build. It is no host yet. */
  awaitInstall: { request: Box, response: Nothing },
  /** A box that is a host, or that awaits an install. */
  installTarget: { request: OneHost, response: Box },
  /** The box runs the installed build from now on, and is a host if it was not. */
  installed: { request: OneHost, response: Nothing },
  /** For a box: the agents that a client has just seen there. */
  rememberAgents: {
    request: OneHost.extend({ agents: z.array(AgentInfo).max(MAX_AGENTS) }),
    response: Nothing,
  },
};
