// The box's end of a link: it serves HTTP/2 on stdio, and joins each stream to the broker's socket.
import { existsSync, statSync } from 'node:fs';
import { performServerHandshake, type ServerHttp2Stream } from 'node:http2';
import { userInfo } from 'node:os';
import { Duplex } from 'node:stream';
import type { Home } from '../../config/home';
import type { Environment } from '../../protocol/routes/agents';
import { BrokerClient } from '../broker-client';
import { ensureBroker, localTransport } from '../local-broker';
import type { ConnectOptions } from './connection';
import { GREETING } from './greeting';
import { Liveness } from './liveness';
import { SESSION_OPTIONS } from './tunnel';

export type BridgeOptions = Pick<ConnectOptions, 'reconnect'>;

/** Resolves when the client has gone, or has gone silent. */
export async function runBridge(home: Home, { reconnect }: BridgeOptions): Promise<void> {
  const broker = new BrokerClient(localTransport(home));
  const env = { ...process.env, SHELL: process.env.SHELL ?? accountShell() } as Environment;
  let starting: Promise<unknown> | undefined;
  /** The broker that has our login, by when it made its socket. */
  let known: { since?: number; introduced: Promise<unknown> } | undefined;

  /** A broker that is stopped, or of another release, is for the client's own calls to report. */
  const introduce = (attach = false) => broker.call('login', { env, attach }).catch(() => {});

  /** A login is never stored, so each new broker is given it before anything else. */
  function introduceOnce(): Promise<unknown> {
    const since = statSync(home.socket, { throwIfNoEntry: false })?.ctimeMs;
    if (!known || known.since !== since) known = { since, introduced: introduce() };
    return known.introduced;
  }

  async function dial(signal: AbortSignal): Promise<Duplex> {
    const socket = (await connect(signal)).on('error', () => {});
    await introduceOnce();
    if (socket.destroyed) throw new Error('the broker has ended');
    return socket;
  }

  async function connect(signal: AbortSignal): Promise<Duplex> {
    try {
      return await broker.transport.connect(signal);
    } catch (error) {
      // Only a broker that has crashed leaves its socket behind.
      if (!existsSync(home.socket)) throw error;
      starting ??= ensureBroker(home).finally(() => (starting = undefined));
      await starting;
      return broker.transport.connect(signal);
    }
  }

  if (!(reconnect && existsSync(home.stopMark))) await ensureBroker(home);
  await introduceOnce();
  process.stdout.write(GREETING);
  const pipe = Duplex.from({ readable: process.stdin, writable: process.stdout });
  const session = performServerHandshake(pipe, SESSION_OPTIONS);
  session.on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (headers[':path'] !== '/attach') return join(stream, dial);
    stream.resume().respond({ ':status': 204 }, { endStream: true });
    void introduce(true);
  });
  await new Promise<void>((resolve) => {
    pipe.on('error', () => resolve());
    session.on('error', () => resolve()).on('close', resolve);
    new Liveness(session, process.stdin, resolve);
  });
}

/** sshd sets SHELL, and `docker exec` does not. A container's user may have no account at all. */
function accountShell(): string {
  try {
    const { shell } = userInfo();
    return shell?.endsWith('sh') ? shell : '/bin/sh';
  } catch {
    return '/bin/sh';
  }
}

function join(stream: ServerHttp2Stream, dial: (signal: AbortSignal) => Promise<Duplex>): void {
  const gone = new AbortController();
  stream.on('close', () => gone.abort());
  dial(gone.signal).then(
    (socket) => {
      if (stream.destroyed || stream.closed) return void socket.destroy();
      stream.respond({ ':status': 200 });
      stream.pipe(socket).pipe(stream);
      // What either side wrote before it went is still passed on.
      stream.on('close', () => socket.end(() => socket.destroy()));
      socket.on('error', () => {}).on('close', () => stream.end().resume());
    },
    () => {
      if (!stream.destroyed && !stream.closed)
        stream.respond({ ':status': 503 }, { endStream: true });
    },
  );
}
