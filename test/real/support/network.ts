import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';

/** One TCP segment. A slow link passes a large write on piece by piece. */
const PACKET_BYTES = 1400;

/** One direction of one connection. */
class Wire {
  private packets = [];
  private timer;
  /** When the last packet will have left. */
  private busyUntil = 0;

  constructor(
    private network: Network,
    from,
    private to,
  ) {
    from.on('error', () => {});
    to.on('error', () => {});
    from.on('data', (data) => {
      for (let at = 0; at < data.length; at += PACKET_BYTES)
        this.send(data.subarray(at, at + PACKET_BYTES));
    });
    from.on('close', () => this.send(null));
  }

  /** A held wire keeps what it is sent, as a sender's TCP does while nothing is acknowledged. */
  held = false;

  flow() {
    clearTimeout(this.timer);
    while (!this.held && this.packets.length) {
      const early = this.packets[0].due - performance.now();
      if (early > 0) return void (this.timer = setTimeout(() => this.flow(), early));
      const { data } = this.packets.shift();
      if (data) this.to.write(data);
      else this.to.end();
    }
  }

  private send(data) {
    const { roundTripMs, bitsPerSecond } = this.network;
    const sending = ((data?.length ?? 0) * 8 * 1000) / bitsPerSecond;
    this.busyUntil = Math.max(this.busyUntil, performance.now()) + sending;
    this.packets.push({ data, due: this.busyUntil + roundTripMs / 2 });
    this.network.longestQueue = Math.max(this.network.longestQueue, this.packets.length);
    this.flow();
  }
}

/** A loopback port with a server behind it, as inetd would run it, over a link that can be spoiled. */
export class Network {
  roundTripMs = 0;
  bitsPerSecond = Infinity;
  port;
  /** How many connections have been tried, refused ones too. */
  attempts = 0;
  /** The most packets that have been under way at once, in one direction. */
  longestQueue = 0;
  connections = new Set<{ socket; server; wires: Wire[] }>();
  private state: 'up' | 'cut' | 'frozen' = 'up';
  private listener = createServer({ noDelay: true }, (socket) => this.accept(socket));

  constructor(private command: string[]) {}

  async listen() {
    await once(this.listener.listen(0, '127.0.0.1'), 'listening');
    this.port = this.listener.address().port;
    return this;
  }

  /** Ends every connection, with whatever was on its way, and refuses new ones. */
  cut() {
    this.state = 'cut';
    for (const { socket, server } of this.connections) {
      socket.destroy();
      server.stdin.destroy();
      server.stdout.destroy();
    }
  }

  /** Nothing passes, and neither side is told. With `replies`, the client's bytes still arrive. */
  freeze(what: 'both' | 'replies' = 'both') {
    this.state = 'frozen';
    for (const { wires } of this.connections)
      for (const wire of wires.slice(what === 'both' ? 0 : 1)) wire.held = true;
  }

  /** New connections work, but those that were frozen stay so, as after a change of network. */
  move() {
    this.state = 'up';
  }

  /** What a frozen link has held arrives late. */
  restore() {
    this.state = 'up';
    for (const wire of [...this.connections].flatMap(({ wires }) => wires)) {
      wire.held = false;
      wire.flow();
    }
  }

  close() {
    this.cut();
    this.listener.close();
  }

  private accept(socket) {
    this.attempts++;
    if (this.state === 'cut') return socket.destroy();
    const [program, ...args] = this.command;
    const server = spawn(program, args, { env: {}, stdio: ['pipe', 'pipe', 'ignore'] });
    const wires = [new Wire(this, socket, server.stdin), new Wire(this, server.stdout, socket)];
    for (const wire of wires) wire.held = this.state === 'frozen';
    const connection = { socket, server, wires };
    this.connections.add(connection);
    const closings = [socket, server].map((end) => new Promise((done) => end.on('close', done)));
    void Promise.all(closings).then(() => this.connections.delete(connection));
  }
}
