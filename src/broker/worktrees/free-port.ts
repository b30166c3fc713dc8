import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

/** Below the ports that Linux and macOS hand out by themselves, so that it stays free until it is used. */
const PORTS = { first: 20_000, end: 30_000 };
const TRIES = 100;

/** A port on which nothing listens, and which is not one of these. */
export async function freePort(taken: (number | undefined)[]): Promise<number | undefined> {
  for (let tries = 0; tries < TRIES; tries++) {
    const port = randomInt(PORTS.first, PORTS.end);
    if (!taken.includes(port) && (await canListen(port))) return port;
  }
  return undefined;
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.on('error', () => resolve(false));
    server.listen(port, () => server.close(() => resolve(true)));
  });
}
