import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { createServer, type AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import type { EventSource } from '../../kinds/hooks';

const LOOPBACK = '127.0.0.1';
/** Short, since whatever happens before we connect is never reported. */
const RETRY_MS = 100;
/** A server that accepts while it is still starting may never answer that request. */
const OPEN_MS = 2000;
/** An agent that has not opened its port by now never will, and nothing polls for ever. */
const GIVE_UP_MS = 120_000;

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function open(source: EventSource, signal: AbortSignal): Promise<IncomingMessage> {
  const request = get({ ...source, host: LOOPBACK, agent: false, signal });
  // Later errors also end the response, which is where they are handled.
  request.on('error', () => {});
  try {
    const opened = once(request, 'response', { signal: AbortSignal.timeout(OPEN_MS) });
    const [response] = (await opened) as [IncomingMessage];
    if (response.statusCode === 200) return response;
    throw new Error(`status ${response.statusCode}`);
  } catch (error) {
    request.destroy();
    throw error;
  }
}

/** Passes on the data of each event, reconnecting as needed, until the signal or the server's end. */
export async function followEvents(
  source: EventSource,
  signal: AbortSignal,
  onData: (data: string) => void,
): Promise<void> {
  let heardAt = performance.now();
  while (!signal.aborted && performance.now() - heardAt < GIVE_UP_MS) {
    const input = await open(source, signal).catch(() => undefined);
    if (input) {
      const lines = createInterface({ input });
      lines.on('line', (line) => line.startsWith('data:') && onData(line.slice('data:'.length)));
      lines.on('error', () => {});
      await new Promise((resolve) => input.on('close', resolve));
      heardAt = performance.now();
    }
    await pause(RETRY_MS);
  }
}
