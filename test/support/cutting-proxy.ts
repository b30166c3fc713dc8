import { once } from 'node:events';
import { renameSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/**
 * Stands between a running broker and its clients, at the broker's own socket path. It picks
 * connections by the start of their request's path, such as `/input`; the default is all.
 */
export class CuttingProxy {
  /** The path of every request so far, refused ones too. */
  requests = [];
  private open = new Set();
  private refused = undefined;

  static async before(socketPath) {
    const proxy = new CuttingProxy();
    const real = `${socketPath}.real`;
    renameSync(socketPath, real);
    const server = createServer((client) => {
      client.on('error', () => {}).once('data', (head) => proxy.accept(client, head, real));
    });
    await once(server.listen(socketPath), 'listening');
    onTestFinished(() => {
      proxy.cut();
      server.close();
      renameSync(real, socketPath);
    });
    return proxy;
  }

  /** Ends the matching connections, and refuses new ones until `restore`. */
  cut(path = '/') {
    this.refused = path;
    for (const { client } of this.matching(path)) client.destroy();
  }

  /** Leaves the matching connections half open: nothing passes, and neither side is told. */
  freeze(path = '/') {
    for (const connection of this.matching(path)) connection.frozen = true;
  }

  restore() {
    this.refused = undefined;
  }

  matching(path) {
    return [...this.open].filter((connection) => connection.path.startsWith(path));
  }

  private accept(client, head, real) {
    const path = head.toString().split(' ')[1];
    this.requests.push(path);
    if (this.refused && path.startsWith(this.refused)) return client.destroy();
    const broker = connect(real).on('error', () => {});
    const connection = { path, client, frozen: false };
    this.open.add(connection);
    broker.write(head);
    for (const [from, to] of [
      [client, broker],
      [broker, client],
    ]) {
      from.on('data', (data) => connection.frozen || to.write(data));
      from.on('close', () => connection.frozen || to.end());
    }
    client.on('close', () => this.open.delete(connection));
  }
}
