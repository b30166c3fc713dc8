import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';

/** As much of Relay's hosted service as a broker needs to run in its normal mode and take messages. */
export class HostedService {
  url;
  private node;
  private sent = new Map();

  static async start() {
    const service = new HostedService();
    const server = createServer(async (request, response) => {
      const body = await json(request).catch(() => ({}));
      const data = service.answer(`${request.method} ${request.url}`, body);
      if (process.env.RELAY_DEBUG && !request.url.endsWith('events'))
        console.log('HOSTED', request.method, request.url, JSON.stringify(body));
      const reply = data
        ? { ok: true, data: { workspace_id: 'ws_test', created_at: new Date(), ...data } }
        : { ok: false, error: { code: 'not_found', message: 'no such route' } };
      response.writeHead(data ? 200 : 404, { 'content-type': 'application/json' });
      response.end(JSON.stringify(reply));
    });
    new WebSocketServer({ server }).on('connection', (socket, { url }) => {
      socket.on('error', () => {});
      if (url.startsWith('/v1/node/ws')) service.serveNode(socket);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    service.url = `http://127.0.0.1:${server.address().port}`;
    return service;
  }

  get hasBroker() {
    return this.node !== undefined;
  }

  /** Hands the broker a message from another agent of the workspace. */
  deliver(agent, text) {
    const seq = (this.sent.get(agent) ?? 0) + 1;
    this.sent.set(agent, seq);
    const ids = {
      agent_id: `id-${agent}`,
      delivery_id: `d-${agent}-${seq}`,
      msg_id: `m-${agent}-${seq}`,
    };
    const payload = { type: 'dm.received', data: { text, agent_name: 'peer' } };
    this.node.send(
      JSON.stringify({ type: 'deliver', v: 1, agent, ...ids, seq, mode: 'wait', payload }),
    );
  }

  private answer(route, { name }) {
    if (route === 'POST /v1/workspaces') return { api_key: 'rk_live_test' };
    if (route === 'POST /v1/agents')
      return { id: `id-${name}`, name, token: `at_live_${name}`, status: 'online' };
  }

  private serveNode(socket) {
    socket.on('message', (frame) => {
      const { type, id } = JSON.parse(frame);
      if (type === 'node.register') this.node = socket;
      if (id) socket.send(JSON.stringify({ type: 'reply', v: 1, id, ok: true, data: {} }));
    });
  }
}
