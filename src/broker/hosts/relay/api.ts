import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { WebSocket } from 'ws';
import * as z from 'zod';
import type { Size } from '../../../protocol/agent';
import { AgentsError, codeOf } from '../../../protocol/errors';
import { MIB } from '../../../protocol/limits';
import { sendBody } from '../../../system/http-body';
import type { DialEvents } from '../../../system/link';
import { parseFrame } from '../../../system/websocket';
import type { Endpoint } from './endpoint';
import { failureOf, labelOf } from './failure';
import { Listing, ModeReply, ResizeReply, Snapshot, type ModeChange } from './wire';

/** Twice the deadline that Relay gives a worker, and within what a client gives our broker. */
const REQUEST_TIMEOUT_MS = 10_000;
/** Relay may register a new worker with its hosted service first. */
const SPAWN_TIMEOUT_MS = 25_000;
/** A snapshot of the largest screen, with a colour in every cell. */
const MAX_REPLY_BYTES = 32 * MIB;

/** Spawning, releasing and even listing can fail with a status of 200. */
const Refusal = z.object({ success: z.literal(false) });
const Anything = z.unknown();

const named = encodeURIComponent;

/** One run of a Relay broker: one URL and the key that belongs to it. No redirect is followed. */
export class RelayApi {
  /** It has refused `manual_flush`, as it always does in its local-only mode. */
  refusesToHold = false;

  constructor(
    private readonly host: string,
    private readonly endpoint: Endpoint,
  ) {}

  get pid(): number | undefined {
    return this.endpoint.pid;
  }

  async list(): Promise<Listing[]> {
    return (await this.call('GET', '/api/spawned', z.object({ agents: z.array(Listing) }))).agents;
  }

  async spawn(body: { name: string; cli?: string; args: string[]; cwd?: string }): Promise<void> {
    await this.call('POST', '/api/spawn', Anything, body, SPAWN_TIMEOUT_MS);
  }

  async release(name: string, generation?: string): Promise<void> {
    const body = { reason: 'agents kill', expected_generation: generation };
    await this.call('DELETE', `/api/spawned/${named(name)}`, Anything, body);
  }

  snapshot(name: string): Promise<Snapshot> {
    return this.call('GET', `/api/spawned/${named(name)}/snapshot?format=ansi`, Snapshot);
  }

  /** Without a session it always applies, and nobody comes to own the size. */
  resize(name: string, size: Size, session?: string) {
    const body = { ...size, session_id: session };
    return this.call('POST', `/api/resize/${named(name)}`, ResizeReply, body);
  }

  async releaseSize(name: string, session: string): Promise<void> {
    const body = { release: true, session_id: session };
    await this.call('POST', `/api/resize/${named(name)}`, Anything, body);
  }

  /** Reads the delivery mode, or changes it. */
  mode(name: string, change?: ModeChange): Promise<ModeReply> {
    const path = `/api/spawned/${named(name)}/delivery-mode`;
    return this.call(change ? 'PUT' : 'GET', path, ModeReply, change);
  }

  async pending(name: string): Promise<number> {
    const schema = z.object({ pending: z.array(Anything) });
    return (await this.call('GET', `/api/spawned/${named(name)}/pending`, schema)).pending.length;
  }

  /** A cursor past every event skips the history, which holds the exits of earlier workers. */
  eventsSocket(events: DialEvents, signal: AbortSignal): WebSocket {
    return this.socket(`/ws?sinceSeq=${Number.MAX_SAFE_INTEGER}`, events, signal);
  }

  inputSocket(name: string, events: DialEvents, signal: AbortSignal): WebSocket {
    return this.socket(`/api/input/${named(name)}/stream`, events, signal);
  }

  private socket(path: string, events: DialEvents, signal: AbortSignal): WebSocket {
    signal.throwIfAborted();
    const socket = new WebSocket(this.endpoint.url, {
      headers: { 'x-api-key': this.endpoint.key },
      maxPayload: MAX_REPLY_BYTES,
      perMessageDeflate: false,
      finishRequest: (request) => void Object.assign(request, { path: this.pathTo(path) }).end(),
    });
    // Relay never answers a close frame.
    signal.addEventListener('abort', () => socket.terminate());
    return socket.on('error', events.broke).on('close', events.broke);
  }

  /** Kept out of `URL`, which would take a worker named `..` for a step up. */
  private pathTo(path: string): string {
    return this.endpoint.url.pathname.replace(/\/$/, '') + path;
  }

  private async call<T>(
    method: string,
    path: string,
    schema: z.ZodType<T>,
    body?: object,
    timeoutMs = REQUEST_TIMEOUT_MS,
  ): Promise<T> {
    const { url, key } = this.endpoint;
    const label = labelOf(this.host);
    const signal = AbortSignal.timeout(timeoutMs);
    const { status, reply } = await this.exchange(method, path, body, signal).catch(
      (error: unknown) => {
        if (signal.aborted)
          throw new AgentsError('timeout', `${label} did not answer in ${timeoutMs / 1000} s`);
        const cause = `cannot reach ${label} at ${url.origin} (${codeOf(error) ?? 'bad reply'})`;
        throw new AgentsError('unreachable', cause, 'Check that it is running.');
      },
    );
    if (status >= 300 || parseFrame(Refusal, reply))
      throw failureOf(this.host, status, reply.toString(), key);
    const value = parseFrame(schema, reply);
    if (value !== undefined) return value;
    throw new AgentsError('protocol', `${url.origin} does not answer as a Relay broker does`);
  }

  private async exchange(method: string, path: string, body: unknown, signal: AbortSignal) {
    const { url, key } = this.endpoint;
    const payload = Buffer.from(body ? JSON.stringify(body) : '');
    const headers = {
      'x-api-key': key,
      ...(payload.length > 0 && { 'content-type': 'application/json' }),
    };
    const request = (url.protocol === 'https:' ? https : http)
      .request(url, { method, path: this.pathTo(path), headers, signal })
      .on('error', () => {});
    sendBody(request, payload);
    const [response] = (await once(request, 'response')) as [http.IncomingMessage];
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > MAX_REPLY_BYTES) throw new Error('too long');
      chunks.push(chunk);
    }
    return { status: response.statusCode ?? 500, reply: Buffer.concat(chunks) };
  }
}
