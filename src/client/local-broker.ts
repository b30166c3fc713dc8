import type { Socket } from 'node:net';
import { checkRuntimeOwner, type Home } from '../config/home';
import { AgentsError, messageOf } from '../protocol/errors';
import { connectTo, meansNobodyListens } from '../system/unix-socket';
import type { Transport } from './broker-client';

/** Connects to this home's broker, or gives nothing when none is listening. */
async function dial(home: Home, signal?: AbortSignal): Promise<Socket | undefined> {
  try {
    checkRuntimeOwner(home);
    return await connectTo(home.socket, signal);
  } catch (error) {
    if (meansNobodyListens(error)) return undefined;
    throw new AgentsError('unreachable', `cannot reach the broker: ${messageOf(error)}`);
  }
}

export async function isBrokerListening(home: Home): Promise<boolean> {
  const socket = await dial(home);
  socket?.destroy();
  return socket !== undefined;
}

export function localTransport(home: Home): Transport {
  return {
    label: 'the broker',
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
  return startBroker(home);
}
