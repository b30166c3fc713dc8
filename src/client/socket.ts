import { WebSocket } from 'ws';
import { codeOf, messageOf } from '../protocol/errors';
import { MIB } from '../protocol/limits';
import type { Dial } from '../system/link';
import { keepAlive } from '../system/websocket';
import { PROTOCOL_HEADERS, type BrokerClient } from './broker-client';

/** Room for a snapshot of the largest screen with a colour in every cell. */
const MAX_FRAME_BYTES = 64 * MIB;

/** Answers that another try would only repeat. */
const FINAL_ERRORS = ['not_found', 'protocol', 'bad_request', 'unsupported'];

/** Dials one of a broker's WebSockets. */
export function dialBroker(
  broker: BrokerClient,
  path: string,
  query: Record<string, string> = {},
): Dial {
  return async (events, signal) => {
    const stream = await broker.transport.connect(signal);
    if (signal.aborted) return void stream.destroy();
    const socket = new WebSocket(`ws://broker${path}?${new URLSearchParams(query).toString()}`, {
      createConnection: () => stream as never,
      headers: PROTOCOL_HEADERS,
      maxPayload: MAX_FRAME_BYTES,
      perMessageDeflate: false,
    });
    signal.addEventListener('abort', () => socket.terminate());
    socket.on('error', events.broke).on('close', events.broke);
    socket.on('message', (data, binary) => events.message(data as Buffer, binary));
    socket.on('open', () => {
      keepAlive(socket, stream);
      events.opened(socket);
    });
    socket.on('unexpected-response', (_request, response) => {
      broker.readReply(response).then(events.broke, (error: unknown) => {
        if (FINAL_ERRORS.includes(codeOf(error) ?? '')) events.rejected(messageOf(error));
        else events.broke();
      });
    });
  };
}
