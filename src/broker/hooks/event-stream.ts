// Follows an agent that reports through a server of its own, as OpenCode 1 does.
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { connect, createServer, type AddressInfo } from 'node:net';
import { setTimeout as pause } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import type { EventSource } from '../../kinds/hooks';
import { MAX_HOOK_EVENT_BYTES } from '../../protocol/turns';
import { platform } from '../../system/platform';
import { processesWith } from '../../system/process-identity';
import { pollUntil } from '../../system/wait';

const LOOPBACK = '127.0.0.1';
/** Short, since messages wait until we first connect, and what happens before is never reported. */
const RETRY_MS = 100;
/** A server that listens while it is still starting may never accept, or answer that request. */
const OPEN_MS = 2000;
/** A busy server may miss that deadline when it is asked what we have missed, so it is asked again. */
const CATCH_UP_MS = 5000;
/** An agent that has not opened its port by now never will, and nothing polls for ever. */
const GIVE_UP_MS = 120_000;

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export interface StreamOptions {
  source: EventSource;
  /** The agent's instance. Only a process of it is sent the password, or believed. */
  instance: string;
  signal: AbortSignal;
  /** That of the latest turn in this launch. If there is one when we connect, we have missed events. */
  conversation: () => string | undefined;
  onOpen: () => void;
  onData: (data: string) => void;
}

async function open(
  { source, instance, signal }: StreamOptions,
  path: string,
): Promise<IncomingMessage> {
  const { port, auth } = source;
  // Later errors also end the response, which is where they are handled.
  const socket = connect({ port, host: LOOPBACK }).on('error', () => {});
  const end = () => socket.destroy(new Error('the launch has ended'));
  signal.addEventListener('abort', end);
  socket.on('close', () => signal.removeEventListener('abort', end));
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(OPEN_MS) });
    const ours = processesWith(`AGENTS_INSTANCE=${instance}`);
    const ports = { server: port, client: socket.localPort ?? 0 };
    if (!(await pollUntil(() => platform.isAcceptedBy(ours, ports), OPEN_MS, RETRY_MS)))
      throw new Error(`port ${port} is not the agent's`);
    const request = get({ host: LOOPBACK, port, path, auth, createConnection: () => socket });
    request.on('error', () => {});
    const opened = once(request, 'response', { signal: AbortSignal.timeout(OPEN_MS) });
    const [response] = (await opened) as [IncomingMessage];
    if (response.statusCode === 200) return response.setEncoding('utf8');
    throw new Error(`status ${response.statusCode}`);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

async function catchUp(options: StreamOptions): Promise<void> {
  const id = options.conversation();
  if (!id) return;
  for (const path of options.source.missed ?? []) {
    const response = await open(options, path.replace('{id}', id));
    response.setTimeout(OPEN_MS, () => response.destroy());
    let text = '';
    for await (const piece of response as AsyncIterable<string>) {
      text += piece;
      if (text.length > MAX_HOOK_EVENT_BYTES) return;
    }
    options.onData(text);
  }
}

/** Until the stream ends, or an event passes the limit. */
async function read(stream: AsyncIterable<string>, { onData }: StreamOptions): Promise<void> {
  const parser = createParser({
    maxBufferSize: MAX_HOOK_EVENT_BYTES,
    onEvent: ({ data }) => onData(data),
    onError(error) {
      if (error.type === 'max-buffer-size-exceeded') throw error;
    },
  });
  for await (const piece of stream) parser.feed(piece);
}

/** Passes on the data of each event, reconnecting as needed, until the signal or the server's end. */
export async function followEvents(options: StreamOptions): Promise<void> {
  let heardAt = performance.now();
  while (!options.signal.aborted && performance.now() - heardAt < GIVE_UP_MS) {
    const stream = await open(options, options.source.path).catch(() => undefined);
    if (stream) {
      stream.on('error', () => {});
      options.onOpen();
      const isCaughtUp = () =>
        catchUp(options).then(
          () => true,
          () => options.signal.aborted,
        );
      await pollUntil(isCaughtUp, CATCH_UP_MS, 5 * RETRY_MS);
      await read(stream, options).catch(() => {});
      heardAt = performance.now();
    }
    await pause(RETRY_MS);
  }
}
