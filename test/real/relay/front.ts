import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

export const EVENTS = '/ws';
export const INPUT = '/api/input/';

/** Stands between our broker and Relay, and picks connections by the start of their first path. */
export class Front {
  url;
  /** The path with which each connection began, refused ones too. */
  private requests = [];
  private connections = new Set();
  private refused = new Set();

  /** Fields named in `without` are renamed on their way to us, as if Relay were too old for them. */
  static async before(relay, without = []) {
    const front = new Front();
    const hide = (data) =>
      without.reduce(
        (text, field) => text.replaceAll(`"${field}":`, `"${field.toUpperCase()}":`),
        data.toString('latin1'),
      );
    const server = createServer({ noDelay: true }, (client) => {
      client.on('error', () => {}).once('data', (head) => front.accept(client, head, relay, hide));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    front.url = `http://127.0.0.1:${server.address().port}`;
    onTestFinished(() => {
      front.cut('/');
      server.close();
    });
    return front;
  }

  /** Ends the matching connections, and refuses new ones until `restore`. */
  cut(path) {
    this.refused.add(path);
    for (const { client } of this.open(path)) client.destroy();
  }

  /** Stops reading from Relay on the matching connections until `restore`. Neither side is told. */
  stall(path) {
    for (const { broker } of this.open(path)) broker.pause();
  }

  /** Discards what Relay sends until `restore`, as Relay itself does for a reader that falls behind. */
  drop(path) {
    for (const connection of this.open(path)) connection.dropping = true;
  }

  restore() {
    this.refused.clear();
    for (const connection of this.connections) {
      connection.dropping = false;
      connection.broker.resume();
    }
  }

  open(path) {
    return [...this.connections].filter((connection) => connection.path.startsWith(path));
  }

  attempts(path) {
    return this.requests.filter((request) => request.startsWith(path)).length;
  }

  private accept(client, head, relay, hide) {
    const path = head.toString().split(' ')[1];
    this.requests.push(path);
    if ([...this.refused].some((start) => path.startsWith(start))) return client.destroy();
    const broker = connect({ host: '127.0.0.1', port: new URL(relay.url).port, noDelay: true });
    const connection = { path, client, broker, received: '', dropping: false };
    this.connections.add(connection);
    broker.write(head);
    client.pipe(broker);
    broker.on('data', (data) => {
      connection.received += data.toString('latin1');
      if (!connection.dropping) client.write(hide(data), 'latin1');
    });
    broker.on('error', () => {}).on('close', () => client.end().resume());
    client.on('close', () => {
      broker.destroy();
      this.connections.delete(connection);
    });
  }
}
