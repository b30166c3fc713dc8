// The least that a server and a client in Node can do for a key: pass bytes between two terminals.
import { writeSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { spawn } from 'node-pty';

const [socket, program, ...args] = process.argv.slice(2);

if (program) {
  createServer((client) => {
    const pty = spawn(program, args, { encoding: null });
    pty.onData((bytes) => client.write(bytes));
    client.on('data', (bytes) => writeSync(pty.fd, bytes)).on('close', () => process.exit());
  }).listen(socket);
} else {
  process.stdin.setRawMode(true).pipe(connect(socket)).pipe(process.stdout);
}
