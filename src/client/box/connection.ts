import { connect, type ClientHttp2Session } from 'node:http2';
import type { Duplex } from 'node:stream';
import { AgentsError } from '../../protocol/errors';
import type { Box } from '../../protocol/host';
import { PROTOCOL_VERSION } from '../../protocol/version';
import { withDeadline } from '../../system/wait';
import { LinkFailure } from './failure';
import { readGreeting } from './greeting';
import { Liveness } from './liveness';
import { agentsCommand } from './remote-command';
import { RemoteProcess, type RemoteOptions } from './remote-process';
import { asSocket, SESSION_OPTIONS } from './tunnel';

/** For the handshake, the remote shell, and a broker that has to start. */
const OPEN_TIMEOUT_MS = 20_000;
/** The same with a person in it. sshd itself allows two minutes. */
const PROMPTED_OPEN_TIMEOUT_MS = 140_000;
/** A little longer than an input link takes to give up its last keys. */
const DRAIN_TIMEOUT_MS = 2500;

export interface ConnectOptions extends RemoteOptions {
  /** Nobody has asked for this connection, so it must not undo a `broker stop` on the box. */
  reconnect?: boolean;
}

/** One link to a box's bridge. Each socket to the box's broker is an HTTP/2 stream on it. */
export class BoxConnection {
  /** Resolves once the bridge has answered. */
  readonly opened: Promise<void>;
  /** Resolves, with why, when it has failed to open, was lost or was closed. */
  readonly closed: Promise<LinkFailure>;
  /** Resolves if ssh is kept waiting by a key. It goes on waiting. */
  readonly wantsTouch: Promise<LinkFailure>;
  /** From when it has opened. */
  liveness?: Liveness;
  private readonly process: RemoteProcess;
  private session?: ClientHttp2Session;
  private readonly sockets = new Set<Duplex>();
  private failure?: LinkFailure;
  private announce: (failure: LinkFailure) => void = () => {};

  constructor(
    private readonly host: Box,
    { reconnect, ...options }: ConnectOptions,
  ) {
    const flags = reconnect ? ['--reconnect'] : [];
    this.process = new RemoteProcess(host, agentsCommand(host, ['bridge', ...flags]), options);
    this.wantsTouch = this.process.wantsTouch;
    this.closed = new Promise((resolve) => (this.announce = resolve));
    void this.process.ended.then(({ failure }) => this.close(this.session ? undefined : failure));
    this.opened = this.open(options.prompts ? PROMPTED_OPEN_TIMEOUT_MS : OPEN_TIMEOUT_MS);
    this.opened.catch((failure: LinkFailure) => this.close(failure));
  }

  /** It can be written to at once: waiting for the bridge's answer would cost a round trip. */
  stream(): Duplex {
    if (this.failure || !this.session) throw this.failure ?? this.process.stalled();
    const stream = this.session.request({ ':method': 'CONNECT', ':authority': 'broker' });
    stream.on('response', (headers) => {
      if (headers[':status'] === 200) return;
      const cause = `the broker on ${this.host.name} is not running`;
      stream.destroy(new AgentsError('unreachable', cause));
    });
    const socket = asSocket(stream);
    this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
    return socket;
  }

  /** Has the box's panes use the SSH agent that this connection forwards. */
  attach(): void {
    if (this.failure) return;
    const request = this.session?.request({ ':method': 'POST', ':path': '/attach' });
    request
      ?.on('error', () => {})
      .end()
      .resume();
  }

  /** Waits, briefly, until every socket has been closed and the box has all that they were given. */
  async drain(): Promise<void> {
    const { session } = this;
    if (!session) return;
    const drained = async () => {
      for (const socket of this.sockets) await new Promise((done) => socket.once('close', done));
      await new Promise((done) => session.ping(done));
    };
    await withDeadline(drained(), DRAIN_TIMEOUT_MS, () => this.stalled()).catch(() => {});
  }

  stalled(): LinkFailure {
    return this.process.stalled();
  }

  close(failure = new LinkFailure(this.host, 'lost')): void {
    if (this.failure) return;
    this.failure = failure;
    this.announce(failure);
    this.session?.destroy();
    this.process.end();
  }

  private async open(timeoutMs: number): Promise<void> {
    const { socket } = this.process;
    const failed = this.closed.then((failure) => Promise.reject(failure));
    const greeted = Promise.race([readGreeting(socket), failed]);
    const version = await withDeadline(greeted, timeoutMs, () => this.process.stalled());
    if (this.failure) throw this.failure;
    if (version !== PROTOCOL_VERSION) {
      const versions = `it speaks ${version}, and this command ${PROTOCOL_VERSION}`;
      throw new LinkFailure(this.host, 'protocol', versions);
    }
    this.session = connect('http://broker', { ...SESSION_OPTIONS, createConnection: () => socket });
    for (const event of ['error', 'goaway', 'close']) this.session.on(event, () => this.close());
    const silent = () => this.close(new LinkFailure(this.host, 'silent'));
    this.liveness = new Liveness(this.session, socket, silent);
  }
}
