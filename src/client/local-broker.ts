import type { Socket } from 'node:net';
import { checkRuntimeOwner, type Home } from '../config/home';
import { AgentsError, codeOf, messageOf } from '../protocol/errors';
import type { Response, Route } from '../protocol/routes';
import { connectTo, meansNobodyListens } from '../system/unix-socket';
import { pollUntil } from '../system/wait';
import type { Transport } from './broker-client';

/** A take-over lasts a fraction of a second, unless the machine is swamped. */
const TAKE_OVER_MS = 12_000;

const SANDBOX_HINT =
  'A sandbox, such as that of Codex or Claude Code, refuses Unix sockets. Start the agent with ' +
  '"agents spawn NAME --mcp": its MCP tools reach the broker from outside the sandbox.';

/** Connects to this home's broker, or gives nothing when none is listening. */
async function dialOnce(home: Home, signal?: AbortSignal): Promise<Socket | undefined> {
  try {
    checkRuntimeOwner(home);
    return await connectTo(home.socket, signal);
  } catch (error) {
    if (meansNobodyListens(error)) return undefined;
    const hint = /^(EPERM|EACCES)$/.test(codeOf(error) ?? '') ? SANDBOX_HINT : undefined;
    throw new AgentsError('unreachable', `cannot reach the broker: ${messageOf(error)}`, hint);
  }
}

/** The same, but it waits for a broker that a keeper is starting. */
async function dial(
  home: Home,
  signal?: AbortSignal,
  patienceMs = TAKE_OVER_MS,
): Promise<Socket | undefined> {
  let socket = await dialOnce(home, signal);
  if (socket) return socket;
  // Loaded only here, so that a command that finds its broker starts as fast as it can.
  const { isBrokerComing } = await import('../config/owner');
  const isSettled = async () => {
    signal?.throwIfAborted();
    const isComing = isBrokerComing(home);
    socket = await dialOnce(home, signal);
    return socket !== undefined || !isComing;
  };
  await pollUntil(isSettled, patienceMs);
  return socket;
}

export async function isBrokerListening(home: Home, patienceMs?: number): Promise<boolean> {
  const socket = await dial(home, undefined, patienceMs);
  socket?.destroy();
  return socket !== undefined;
}

export function localTransport(home: Home): Transport {
  return {
    label: 'the broker',
    // It is trusted, which spares loading the schemas, unless it is too old to give all of an agent.
    async check<R extends Route>(route: R, reply: unknown) {
      const [first] = [reply].flat() as ({
        createdAt?: number;
        composer?: string;
        needsYou?: boolean;
      } | null)[];
      if (!first?.createdAt || !first.composer || 'needsYou' in first) return reply as Response<R>;
      const { routes } = await import('../protocol/routes');
      return routes[route].response.parse(reply) as Response<R>;
    },
    async connect(signal) {
      const socket = await dial(home, signal);
      if (socket) return socket;
      throw new AgentsError(
        'unreachable',
        'the broker is not running',
        'Start it with "agents broker start".',
      );
    },
  };
}

/** Starts the broker unless it is running. Gives the warnings of a broker that it started. */
export async function ensureBroker(home: Home): Promise<string[]> {
  if (await isBrokerListening(home)) return [];
  const { startBroker } = await import('./start-broker');
  return (await startBroker(home)).warnings;
}
