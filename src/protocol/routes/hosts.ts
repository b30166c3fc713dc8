import * as z from 'zod';
import { AgentInfo } from '../agent';
import { Host, KnownHost } from '../host';
import { MAX_AGENTS } from '../limits';

const OneHost = z.object({ name: z.string() });
const Nothing = z.object({});

export const hostRoutes = {
  /** The client has tested an SSH host; the broker tests a Relay host. */
  addHost: { request: Host, response: Nothing },
  /** Its agents go on running. */
  removeHost: { request: OneHost, response: Nothing },
  /** In the order in which they were added. */
  listHosts: { request: Nothing, response: z.array(KnownHost) },
  /** For an SSH host: how to run `agents` there from now on. */
  setHostCommand: { request: OneHost.extend({ command: z.string() }), response: Nothing },
  /** For an SSH host: the agents that a client has just seen there. */
  rememberAgents: {
    request: OneHost.extend({ agents: z.array(AgentInfo).max(MAX_AGENTS) }),
    response: Nothing,
  },
};
