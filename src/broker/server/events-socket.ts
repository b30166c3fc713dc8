import type { EventFrame } from '../../protocol/frames';
import { MIB } from '../../protocol/limits';
import type { Agent } from '../agent';
import type { SocketRoute } from './socket-route';

/** A client this far behind is dropped. It reconnects, and starts from the whole list. */
const MAX_BACKLOG_BYTES = 8 * MIB;

export const eventsSocket: SocketRoute = (broker) => (socket) => {
  const { registry } = broker;
  const send = (frame: EventFrame) => {
    if (socket.bufferedAmount > MAX_BACKLOG_BYTES) socket.terminate();
    else socket.send(JSON.stringify(frame));
  };
  const changed = (agent: Agent) => send({ type: 'agent', agent: agent.info() });
  const removed = ({ id }: Agent) => send({ type: 'removed', id });

  const agents = registry.all().map((agent) => agent.info());
  send({ type: 'agents', agents, afterStop: broker.afterStop });
  registry.on('added', changed).on('changed', changed).on('removed', removed);
  broker.on('announce', send);
  socket.on('close', () => {
    registry.off('added', changed).off('changed', changed).off('removed', removed);
    broker.off('announce', send);
  });
};
