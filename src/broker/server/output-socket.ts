import type { Size } from '../../protocol/agent';
import { ViewerFrame } from '../../protocol/frames';
import { parseFrame } from '../../system/websocket';
import type { SocketRoute } from './socket-route';
import { Viewer } from './viewer';

export const outputSocket: SocketRoute = (broker, query) => {
  const agent = broker.registry.get({ instance: query.get('instance') ?? '' });
  return (socket) => {
    const viewer = new Viewer(
      agent.screen,
      (data) => socket.send(data),
      query.get('wants') === 'every-byte',
    );
    const output = (bytes: Uint8Array, costly: boolean) => {
      viewer.output(bytes, costly);
      if (viewer.focused) agent.intake.hurry();
    };
    const resize = (size: Size) => viewer.resize(size);
    const clipboard = (data: string) => viewer.clipboard(data);
    const exit = () => viewer.end();
    const leave = () => {
      viewer.dispose();
      agent.off('output', output).off('resize', resize).off('exit', exit).off('dispose', leave);
      agent.screen.off('clipboard', clipboard);
      socket.close();
    };

    if (!agent.source) viewer.end();
    agent.on('output', output).on('resize', resize).on('exit', exit).on('dispose', leave);
    agent.screen.on('clipboard', clipboard);
    socket.on('close', leave).on('message', (data: Buffer) => {
      const frame = parseFrame(ViewerFrame, data);
      if (frame?.type === 'received') viewer.acknowledge(frame.bytes);
      else if (frame) viewer.focused = frame.focused;
    });
  };
};
