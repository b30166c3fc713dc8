import type { WebSocket } from 'ws';
import type { Broker } from '../broker';

/** Throws to refuse the upgrade, or gives what to do with the socket. */
export type SocketRoute = (broker: Broker, query: URLSearchParams) => (socket: WebSocket) => void;
