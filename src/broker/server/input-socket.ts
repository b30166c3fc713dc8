import { messageOf } from '../../protocol/errors';
import { DriverFrame, type InputFrame } from '../../protocol/frames';
import { parseFrame } from '../../system/websocket';
import { isPassive } from '../key-decoder';
import type { SocketRoute } from './socket-route';

/** Bound to one instance for good: it says so, and closes, when another takes its place. */
export const inputSocket: SocketRoute = (broker, query) => (socket) => {
  const current = () => broker.registry.find({ id: query.get('id') ?? '' });
  const send = (frame: InputFrame) => socket.send(JSON.stringify(frame));
  const identify = () => send({ type: 'identity', instance: current()?.instance ?? null });

  const agent = current();
  identify();
  if (agent?.instance !== query.get('instance')) return socket.close();

  const { source } = agent;
  let dropping = false;
  let lost = false;
  const written = () => (dropping = false);
  const dropped = (error: unknown) => {
    if (!dropping && !lost) send({ type: 'dropped', reason: messageOf(error) });
    dropping = true;
  };
  const receive = (data: Buffer, binary: boolean) => {
    if (!binary) {
      const frame = parseFrame(DriverFrame, data);
      if (!frame) return;
      source?.setDriver(socket, { passthrough: frame.passthrough ?? false });
      agent.sizes.offer(socket, frame.size, frame.take);
    } else if (isPassive(data)) {
      agent.write(data).catch(() => {});
    } else {
      agent.sizes.typed(socket);
      agent.keyboard.type(data).then(written, dropped);
    }
  };
  const backpressure = (active: boolean) => send({ type: 'backpressure', active });
  const outage = () => {
    if (lost === Boolean(source?.condition.inputLost)) return;
    lost = !lost;
    send({ type: 'outage', active: lost });
  };
  const leave = () => {
    socket.off('message', receive);
    identify();
    socket.close();
  };

  if (agent.backpressure) backpressure(true);
  outage();
  source?.on('change', outage);
  agent.on('backpressure', backpressure).on('dispose', leave);
  socket.on('message', receive).on('close', () => {
    agent.off('backpressure', backpressure).off('dispose', leave);
    agent.sizes.leave(socket);
    source?.off('change', outage).setDriver(socket);
  });
};
