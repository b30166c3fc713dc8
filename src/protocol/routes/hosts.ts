import * as z from 'zod';
import { AgentInfo } from '../agent';
import { Host, KnownHost, SshHost } from '../host';
import { MAX_AGENTS } from '../limits';

const OneHost = z.object({ name: z.string() });
const Nothing = z.object({});

export const hostRoutes = {
  /** The client has tested an SSH host; the broker tests a Relay host. */
  addHost: { request: Host, response: Nothing },
  /** Its agents go on running. */
  removeHost: { request: OneHost, response: Nothing },
  /** In the order in which they were added. `catchUp` first asks one Relay host, or all, for news. */
  listHosts: {
    request: z.object({ catchUp: z.union([z.string(), z.literal(true)]).optional() }),
    response: z.array(KnownHost),
  },
  /** Notes the way to a box that could not be added for lack of this build. It is no host yet. */
  awaitInstall: { request: SshHost, response: Nothing },
  /** An SSH host, or a box that awaits an install. */
  installTarget: { request: OneHost, response: SshHost },
  /** The box runs the installed build from now on, and is a host if it was not. */
  installed: { request: OneHost, response: Nothing },
  /** For an SSH host: the agents that a client has just seen there. */
  rememberAgents: {
    request: OneHost.extend({ agents: z.array(AgentInfo).max(MAX_AGENTS) }),
    response: Nothing,
  },
};
