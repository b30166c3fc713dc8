import { once } from 'node:events';
import { chmodSync, rmSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { AgentsError } from '../../protocol/errors';
import { MAX_PENDING_INPUT_BYTES } from '../../protocol/limits';
import { isRepeatable } from '../../protocol/repeatable';
import { isListening } from '../../system/unix-socket';
import { pollUntil } from '../../system/wait';
import { keepAlive } from '../../system/websocket';
import type { Broker } from '../broker';
import { log, logged } from '../log';
import { checkProtocol, errorReply, REPLY_HEADERS, serveCommand } from './commands';
import { eventsSocket } from './events-socket';
import { execSocket } from './exec-socket';
import { inputSocket } from './input-socket';
import { outputSocket } from './output-socket';
import type { SocketRoute } from './socket-route';

const SOCKETS = new Map<string, SocketRoute>([
  ['/events', eventsSocket],
  ['/output', outputSocket],
  ['/input', inputSocket],
  ['/exec', execSocket],
]);

/** A request that changes something, such as a merge, gets this long to end before a restart. */
const DRAIN_MS = 20_000;

/** Serves the broker on its Unix socket. */
export class BrokerServer {
  /** The socket has been taken away for a restart. */
  isLeaving = false;
  private server?: Server;
  /** Of the socket's file. */
  private inode?: bigint;
  /** The routes of the requests under way that a client could not simply ask again. */
  private readonly changes = new Map<ServerResponse, string>();
  private readonly sockets = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_PENDING_INPUT_BYTES,
  });

  constructor(private readonly broker: Broker) {}

  /** The caller owns the home, so a socket file there is stale. */
  async listen(): Promise<void> {
    const { socket } = this.broker.home;
    // Its connections go on. Closing it removes whatever is at its path, so that comes first.
    this.server?.close();
    const server = (this.server = createServer((request, response) =>
      this.serve(request, response),
    ));
    server.on('upgrade', (request, stream, head) => this.upgrade(request, stream, head));
    rmSync(socket, { force: true });
    await once(server.listen(socket), 'listening');
    chmodSync(socket, 0o600);
    this.inode = this.inodeNow();
    server.on('error', logged('accepting a connection'));
  }

  /** For when the socket's file may have been deleted. `taken`: something else listens there. */
  async listenAgain(): Promise<'intact' | 'restored' | 'taken'> {
    if (this.isOurs()) return 'intact';
    if (await isListening(this.broker.home.socket)) return 'taken';
    await this.listen();
    return 'restored';
  }

  unlink(): void {
    if (this.isOurs()) rmSync(this.broker.home.socket, { force: true });
  }

  /** Resolves when this process can end with nothing half done. If it rejects, it serves on. */
  private async leave(): Promise<void> {
    if (this.isLeaving) throw new AgentsError('conflict', 'the broker is already restarting');
    // Clients are kept out only for the last moment, and wait for the next broker.
    await this.drain();
    this.isLeaving = true;
    this.unlink();
    try {
      await this.drain();
      await this.broker.handOver();
    } catch (error) {
      await this.listen();
      this.isLeaving = false;
      throw error;
    }
  }

  private async drain(): Promise<void> {
    const begun = [...this.changes];
    const left = () => begun.find(([response]) => this.changes.has(response))?.[1];
    if (await pollUntil(() => !left(), DRAIN_MS)) return;
    throw new AgentsError(
      'conflict',
      `the broker is busy with a ${left()}`,
      'Try again when that has ended.',
    );
  }

  private serve(request: IncomingMessage, response: ServerResponse): void {
    const { broker } = this;
    const route = request.url?.slice(1) ?? '';
    if (route !== 'restart' && !isRepeatable(route)) {
      this.changes.set(response, route);
      response.on('close', () => this.changes.delete(response));
    }
    const restart = async () => {
      await this.leave();
      log('restarting');
      if (response.closed) process.exit(0);
      response.on('close', () => process.exit(0));
    };
    void serveCommand({ broker, restart }, request, response);
    broker.keeper.proven();
  }

  private upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    stream.on('error', () => stream.destroy());
    try {
      const serve = routeOf(this.broker, request);
      this.sockets.handleUpgrade(request, stream, head, (socket) => {
        socket.on('error', () => socket.terminate());
        keepAlive(socket, stream);
        serve(socket);
      });
    } catch (error) {
      refuse(stream, error);
    }
  }

  private isOurs(): boolean {
    return this.inode !== undefined && this.inode === this.inodeNow();
  }

  private inodeNow(): bigint | undefined {
    return statSync(this.broker.home.socket, { bigint: true, throwIfNoEntry: false })?.ino;
  }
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
