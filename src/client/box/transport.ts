import { addAbortListener } from 'node:events';
import type { Duplex } from 'node:stream';
import { AgentsError } from '../../protocol/errors';
import type { Box } from '../../protocol/host';
import { routes, type Response, type Route } from '../../protocol/routes';
import { describeSchemaError } from '../../protocol/schema-error';
import type { Transport } from '../broker-client';
import { BoxConnection, type ConnectOptions } from './connection';
import { askingIfNeeded, LinkFailure } from './failure';

/** The way to one box's broker. It holds at most one connection, which every socket shares. */
export class BoxTransport implements Transport {
  readonly label: string;
  readonly remote = true;
  /** Off while a watch decides when to connect, or every pane would start an ssh of its own. */
  redials = true;
  connection?: BoxConnection;
  private lastFailure?: LinkFailure;

  constructor(public host: Box) {
    this.label = `the broker on ${host.name}`;
  }

  get roundTripMs(): number | undefined {
    return this.connection?.liveness?.roundTripMs;
  }

  /** The connection that there is, or else a new one. */
  open(options: ConnectOptions = {}): BoxConnection {
    if (this.connection) return this.connection;
    const unshared = this.lastFailure?.kind === 'silent';
    const connection = new BoxConnection(this.host, { unshared, ...options });
    void connection.closed.then((failure) => {
      this.lastFailure = failure;
      if (this.connection === connection) this.connection = undefined;
    });
    return (this.connection = connection);
  }

  /** Connects now. With `mayAsk`, a box that needs a person gets to ask on the terminal. */
  logIn(mayAsk: boolean): Promise<void> {
    return askingIfNeeded(mayAsk, (prompts) => {
      const { opened, wantsTouch } = this.open({ prompts });
      // ssh itself says so only if its stderr is a terminal.
      const line = `agents: ${this.host.name} is waiting for you to touch or confirm your key\n`;
      if (mayAsk && !prompts) void wantsTouch.then(() => process.stderr.write(line));
      return opened;
    });
  }

  /** Why it has not answered, for a caller that has waited long enough. */
  stalled(): LinkFailure {
    return this.connection?.stalled() ?? new LinkFailure(this.host, 'silent');
  }

  async connect(signal: AbortSignal): Promise<Duplex> {
    const reconnect = this.lastFailure !== undefined;
    const connection = this.redials ? this.open({ reconnect }) : this.connection;
    if (!connection) throw this.lastFailure ?? new LinkFailure(this.host, 'lost');
    let listener: Disposable | undefined;
    const aborted = new Promise<void>(
      (resolve) => (listener = addAbortListener(signal, () => resolve())),
    );
    await Promise.race([connection.opened, aborted]).finally(() => listener?.[Symbol.dispose]());
    signal.throwIfAborted();
    return connection.stream();
  }

  check<R extends Route>(route: R, reply: unknown): Response<R> {
    const { data, error } = routes[route].response.safeParse(reply);
    if (!error) return data as Response<R>;
    const cause = `${this.label} gave a bad reply to ${route}: ${describeSchemaError(error)}`;
    throw new AgentsError('protocol', cause, 'Use the same release on both sides.');
  }

  hangUp(): void {
    this.connection?.close();
    this.connection = undefined;
  }

  close(): void {
    this.redials = false;
    this.hangUp();
  }
}
