import type { IncomingMessage, ServerResponse } from 'node:http';
import { AgentsError, ERROR_STATUS, messageOf } from '../../protocol/errors';
import { MAX_BODY_BYTES, MIB } from '../../protocol/limits';
import { routes, type Route } from '../../protocol/routes';
import { describeSchemaError } from '../../protocol/schema-error';
import { BUILD, BUILD_HEADER, PROTOCOL_HEADER, PROTOCOL_VERSION } from '../../protocol/version';
import { log } from '../log';
import { handlers } from '../routes';
import type { RequestContext } from '../routes/handlers';

export const REPLY_HEADERS = {
  [PROTOCOL_HEADER]: String(PROTOCOL_VERSION),
  [BUILD_HEADER]: BUILD,
  'content-type': 'application/json',
  connection: 'close',
};

/** Answers one command. It never rejects: every failure is the reply. */
export async function serveCommand(
  context: Omit<RequestContext, 'signal'>,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const gone = new AbortController();
  response.on('close', () => gone.abort());
  const { status, body } = await answer(request, { ...context, signal: gone.signal }).then(
    (reply) => ({ status: 200, body: JSON.stringify(reply) }),
    (error: unknown) => (gone.signal.aborted ? { status: 499, body: '' } : errorReply(error)),
  );
  response.writeHead(status, REPLY_HEADERS).end(body);
}

export function errorReply(error: unknown): { status: number; body: string } {
  if (!(error instanceof AgentsError)) log('a request failed', error);
  const { code, message, hint } =
    error instanceof AgentsError ? error : new AgentsError('internal', messageOf(error));
  return { status: ERROR_STATUS[code], body: JSON.stringify({ code, message, hint }) };
}

/** A request without the header, as from curl, is taken to speak our version. */
export function checkProtocol({ headers }: IncomingMessage): void {
  const theirs = String(headers[PROTOCOL_HEADER] ?? PROTOCOL_VERSION);
  if (theirs === String(PROTOCOL_VERSION)) return;
  throw new AgentsError(
    'protocol',
    `the broker speaks protocol version ${PROTOCOL_VERSION}, not ${theirs}`,
  );
}

async function answer(request: IncomingMessage, context: RequestContext): Promise<unknown> {
  const text = await readBody(request);
  const name = request.url?.slice(1) ?? '';
  // Any release can stop any other, or an upgrade would leave a broker that nothing can end.
  if (name !== 'stop') {
    checkProtocol(request);
    context.broker.checkOpen();
  }
  if (request.method !== 'POST' || !Object.hasOwn(routes, name)) {
    const hint = 'If the broker is older than this command, restart it.';
    throw new AgentsError(
      'unsupported',
      `the broker has no route ${request.method} ${request.url}`,
      hint,
    );
  }
  const route = name as Route;
  const { data, error } = routes[route].request.safeParse(parseJson(text));
  if (error)
    throw new AgentsError('bad_request', `bad ${route} request: ${describeSchemaError(error)}`);
  return handlers[route](data as never, context);
}

function readBody(request: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const refuse = () =>
      reject(
        new AgentsError(
          'too_large',
          `the request is over the limit of ${MAX_BODY_BYTES / MIB} MiB`,
        ),
      );
    if (Number(request.headers['content-length']) > MAX_BODY_BYTES) refuse();
    const chunks: Buffer[] = [];
    let bytes = 0;
    request.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > MAX_BODY_BYTES) refuse();
      else chunks.push(chunk);
    });
    request.on('end', () => resolve(Buffer.concat(chunks).toString())).on('error', reject);
  });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text || '{}');
  } catch {
    throw new AgentsError('bad_request', 'the request is not valid JSON');
  }
}
