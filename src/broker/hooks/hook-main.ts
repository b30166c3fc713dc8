// The command that an agent runs for each event: `node hook.cjs PID`, with the event on stdin.
// The agent waits for it, so it loads next to nothing and soon gives up on the broker.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { KIB } from '../../protocol/limits';
import type { Request } from '../../protocol/routes';

/** The request fits the socket's buffer, so a busy broker can still read it after we have gone. */
const MAX_INLINE_BYTES = 2 * KIB;
/** Waiting for the reply keeps one agent's events in order whenever the broker keeps up. */
const REPLY_MS = 30;

const [, script = '', pid] = process.argv;
const { AGENTS_INSTANCE: instance = '', AGENTS_SOCKET = '' } = process.env;

const bytes = readFileSync(0);
const file = `event-${process.pid}.${Date.now()}`;
const path = join(dirname(script), file);
const inline = bytes.length <= MAX_INLINE_BYTES;
if (!inline) writeFileSync(path, bytes, { mode: 0o600 });

const event = inline ? { text: bytes.toString() } : { file };
const body = JSON.stringify({ instance, pid: Number(pid), event } satisfies Request<'hook'>);
const head = `POST /hook HTTP/1.1\r\nHost: agents\r\nContent-Length: ${Buffer.byteLength(body)}`;

connect({ path: AGENTS_SOCKET })
  .on('data', () => process.exit())
  .on('error', () => rmSync(path, { force: true }))
  .write(`${head}\r\n\r\n${body}`, () => setTimeout(() => process.exit(), REPLY_MS).unref());
