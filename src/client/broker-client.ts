import { request, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import {
  AgentsError,
  ConnectionLost,
  ERROR_STATUS,
  messageOf,
  type ErrorCode,
} from '../protocol/errors';
import { MAX_BODY_BYTES, MIB } from '../protocol/limits';
import { isRepeatable } from '../protocol/repeatable';
import type { Request, Response, Route } from '../protocol/routes';
import { BUILD_HEADER, isOlderBuild, PROTOCOL_HEADER, PROTOCOL_VERSION } from '../protocol/version';
import { sendBody } from '../system/http-body';

const CALL_TIMEOUT_MS = 30_000;
/** It may be the request itself that ends each broker. */
const MAX_TRIES = 4;
/** A full inbox is the largest honest reply. */
const MAX_REPLY_BYTES = 400 * MIB;

/** A way to reach one broker. */
export interface Transport {
  /** Names the broker in errors: "the broker", "the broker on box". */
  readonly label: string;
  /** Its connection can be lost while the broker lives on, so a wait asks again. */
  readonly remote?: boolean;
  /** Smoothed. Missing for the local broker, and while there is no connection. */
  readonly roundTripMs?: number;
  /** Opens one byte stream to the broker's socket. It never starts a broker. */
  connect(signal: AbortSignal): Promise<Duplex>;
  /** Checks a reply against its schema, which also fills in what an older broker leaves out. */
  check<R extends Route>(route: R, reply: unknown): Response<R> | Promise<Response<R>>;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** `Infinity` for a route that has a deadline of its own. */
  timeoutMs?: number;
}

export const PROTOCOL_HEADERS = { [PROTOCOL_HEADER]: String(PROTOCOL_VERSION) };

/** The commands of one broker. */
export class BrokerClient {
  /** As its latest reply gave it, or null if that was of the first release. */
  build?: string | null;

  constructor(readonly transport: Transport) {}

  /** A line for the person, once a reply has shown that the broker is older than this command. */
  get upgradeAdvice(): string | undefined {
    const { build, transport } = this;
    // Two machines build the same version at different times.
    if (build === undefined || !isOlderBuild(build, !transport.remote)) return undefined;
    const command = transport.remote ? 'agents host install HOST' : 'agents broker restart';
    return `${transport.label} is older than this command; "${command}" upgrades it`;
  }

  /** If the local broker ends under a request that can be repeated, the next one answers it. */
  async call<R extends Route>(
    route: R,
    body: Request<R>,
    options: CallOptions = {},
  ): Promise<Response<R>> {
    // A request with a deadline of its own is asked again by whoever knows how much of that is left.
    const mayRepeat =
      !this.transport.remote &&
      (isRepeatable(route) || 'once' in body) &&
      !('timeoutMs' in body && body.timeoutMs);
    for (let tries = 1; ; tries++) {
      try {
        return await this.callOnce(route, body, options);
      } catch (error) {
        if (!mayRepeat || !(error instanceof ConnectionLost) || tries === MAX_TRIES) throw error;
      }
    }
  }

  private async callOnce<R extends Route>(
    route: R,
    body: Request<R>,
    { signal, timeoutMs = CALL_TIMEOUT_MS }: CallOptions,
  ): Promise<Response<R>> {
    signal?.throwIfAborted();
    const payload = Buffer.from(JSON.stringify(body));
    if (payload.length > MAX_BODY_BYTES) {
      throw new AgentsError(
        'too_large',
        `the request is over the limit of ${MAX_BODY_BYTES / MIB} MiB`,
      );
    }
    const { label } = this.transport;
    const cancel = new AbortController();
    const abort = () => cancel.abort(signal?.reason);
    const late = () =>
      cancel.abort(new AgentsError('timeout', `${label} did not answer in ${timeoutMs / 1000} s`));
    // A timer cannot wait longer than this, and would fire at once.
    const timer = setTimeout(late, Math.min(timeoutMs, 2 ** 31 - 1));
    signal?.addEventListener('abort', abort);
    try {
      const reply = await this.readReply(await this.post(route, payload, cancel.signal));
      return await this.transport.check(route, reply);
    } catch (error) {
      cancel.signal.throwIfAborted();
      if (error instanceof AgentsError) throw error;
      throw new ConnectionLost(
        'unreachable',
        `lost the connection to ${label}: ${messageOf(error)}`,
      );
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }

  /** Gives the JSON of a reply, or throws the error that it carries. */
  async readReply(response: IncomingMessage): Promise<unknown> {
    const { label } = this.transport;
    const theirs = response.headers[PROTOCOL_HEADER];
    if (theirs !== String(PROTOCOL_VERSION)) {
      response.destroy();
      throw new AgentsError(
        'protocol',
        `${label} speaks protocol version ${String(theirs ?? 'unknown')}, and this command ${PROTOCOL_VERSION}`,
        'Use the same release on both sides. "agents broker stop" ends an old broker and its agents.',
      );
    }
    this.build = response.headers[BUILD_HEADER]?.toString() ?? null;
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > MAX_REPLY_BYTES)
        throw new AgentsError('too_large', `${label} sent too long a reply`);
      chunks.push(chunk);
    }
    const reply: unknown = JSON.parse(Buffer.concat(chunks).toString());
    if (response.statusCode === 200) return reply;
    const error = errorFrom(reply);
    const missing = /^the broker has no (?:route POST|socket) \/(\w+)$/.exec(error.message)?.[1];
    throw missing ? tooOld(this.transport, missing) : error;
  }

  private async post(route: Route, payload: Buffer, signal: AbortSignal): Promise<IncomingMessage> {
    const stream = await this.transport.connect(signal);
    const headers = { ...PROTOCOL_HEADERS, 'content-type': 'application/json' };
    return new Promise((resolve, reject) => {
      const outgoing = request({
        method: 'POST',
        path: `/${route}`,
        headers,
        signal,
        createConnection: () => stream,
      });
      sendBody(outgoing.on('response', resolve).on('error', reject), payload);
    });
  }
}

export function tooOld({ label, remote }: Transport, feature: string): AgentsError {
  const upgrade = remote ? '"agents host install HOST"' : '"agents broker restart"';
  return new AgentsError(
    'unsupported',
    `${label} is too old to offer "${feature}"; to upgrade it, run ${upgrade}`,
  );
}

function errorFrom(reply: unknown): AgentsError {
  const { code, message, hint } = Object(reply) as Record<string, unknown>;
  const known = typeof code === 'string' && Object.hasOwn(ERROR_STATUS, code);
  return new AgentsError(
    known ? (code as ErrorCode) : 'failed',
    String(message),
    typeof hint === 'string' ? hint : undefined,
  );
}
