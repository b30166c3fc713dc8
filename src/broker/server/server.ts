import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { AgentsError } from '../../protocol/errors';
import { MAX_PENDING_INPUT_BYTES } from '../../protocol/limits';
import { keepAlive } from '../../system/websocket';
import type { Broker } from '../broker';
import { logged } from '../log';
import { checkProtocol, errorReply, REPLY_HEADERS, serveCommand } from './commands';
import { eventsSocket } from './events-socket';
import { execSocket } from './exec-socket';
import { inputSocket } from './input-socket';
import { outputSocket } from './output-socket';

/** Throws to refuse the upgrade, or gives what to do with the socket. */
export type SocketRoute = (broker: Broker, query: URLSearchParams) => (socket: WebSocket) => void;

const SOCKETS = new Map<string, SocketRoute>([
  ['/events', eventsSocket],
  ['/output', outputSocket],
  ['/input', inputSocket],
  ['/exec', execSocket],
]);

/** Serves the broker on its Unix socket. The caller owns the home, so a socket file there is stale. */
export async function listen(broker: Broker): Promise<Server> {
  const sockets = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_PENDING_INPUT_BYTES,
  });
  const server = createServer((request, response) => void serveCommand(broker, request, response));
  server.on('upgrade', (request: IncomingMessage, stream: Duplex, head: Buffer) => {
    stream.on('error', () => stream.destroy());
    try {
      const serve = routeOf(broker, request);
      sockets.handleUpgrade(request, stream, head, (socket) => {
        socket.on('error', () => socket.terminate());
        keepAlive(socket, stream);
        serve(socket);
      });
    } catch (error) {
      refuse(stream, error);
    }
  });
  rmSync(broker.home.socket, { force: true });
  await once(server.listen(broker.home.socket), 'listening');
  chmodSync(broker.home.socket, 0o600);
  return server.on('error', logged('accepting a connection'));
}

function routeOf(broker: Broker, request: IncomingMessage): (socket: WebSocket) => void {
  checkProtocol(request);
  broker.checkOpen();
  const { pathname, searchParams } = new URL(request.url ?? '', 'ws://broker');
  const route = SOCKETS.get(pathname);
  if (!route) throw new AgentsError('unsupported', `the broker has no socket ${pathname}`);
  return route(broker, searchParams);
}

function refuse(stream: Duplex, error: unknown): void {
  const { status, body } = errorReply(error);
  const headers = Object.entries(REPLY_HEADERS).map(([name, value]) => `${name}: ${value}\r\n`);
  stream.end(`HTTP/1.1 ${status} Refused\r\n${headers.join('')}\r\n${body}`, () =>
    stream.destroy(),
  );
}
