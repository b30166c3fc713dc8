// The command that an agent runs for each event: `node hook.cjs PID`, with the event on stdin.
// The agent waits for it, so it loads next to nothing and soon gives up on the broker.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { basename, dirname, join } from 'node:path';
import type { Request } from '../../protocol/routes';

/** A broker that keeps up has then heard of the event before the agent goes on. */
const REPLY_MS = 30;

const [, script = '', pid] = process.argv;
const { AGENTS_INSTANCE: instance = '', AGENTS_SOCKET = '' } = process.env;
const folder = dirname(script);

/** The file stays until a broker has read it, so none is lost to a restart. Names sort by time. */
function spool(bytes: Buffer): Request<'hook'>['event'] {
  const file = `event-${String(process.hrtime.bigint()).padStart(20, '0')}.${pid}`;
  const partial = join(folder, `partial-${process.pid}`);
  try {
    writeFileSync(partial, bytes, { mode: 0o600 });
    renameSync(partial, join(folder, file));
    return { file };
  } catch {
    // The disk is full.
    return { text: bytes.toString() };
  }
}

const event = spool(readFileSync(0));
const request: Request<'hook'> = { instance, launch: basename(folder), pid: Number(pid), event };
const body = JSON.stringify(request);
const head = `POST /hook HTTP/1.1\r\nHost: agents\r\nContent-Length: ${Buffer.byteLength(body)}`;

connect({ path: AGENTS_SOCKET })
  .on('data', () => process.exit())
  .on('error', () => {})
  .write(`${head}\r\n\r\n${body}`, () => setTimeout(() => process.exit(), REPLY_MS).unref());
