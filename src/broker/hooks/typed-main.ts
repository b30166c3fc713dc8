// Run for an agent that was typed into a shell: `node typed.cjs PID COMMAND...`. It prints shell code
// that gives the command its hooks. If anything goes wrong it prints nothing, and the command runs as it is.
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Request, Response } from '../../protocol/routes';
import { shellQuote } from '../../protocol/shell-quote';
import { sendBody } from '../../system/http-body';

/** The broker may first have to ask the program for its version. */
const REPLY_MS = 15_000;

const [, , pid, ...command] = process.argv;
const { AGENTS_INSTANCE: instance = '', AGENTS_SOCKET: socketPath } = process.env;
const env = process.env as Record<string, string>;
const body: Request<'typed'> = { instance, pid: Number(pid), command, env, cwd: process.cwd() };

function print(reply: unknown): void {
  const { command, env } = reply as Response<'typed'>;
  const exports = Object.entries(env).map(([name, value]) => `export ${name}=${shellQuote(value)}`);
  console.log([...exports, `set -- ${command.map(shellQuote).join(' ')}`].join('\n'));
}

// Bytes that are not UTF-8 have become this character, and would not come back as they were.
if (!command.join().includes('\ufffd')) {
  const signal = AbortSignal.timeout(REPLY_MS);
  const options = { socketPath, method: 'POST', path: '/typed', signal, agent: false };
  const outgoing = request(options, (response) => {
    if (response.statusCode === 200) void json(response).then(print);
    else response.resume();
  });
  sendBody(outgoing, Buffer.from(JSON.stringify(body)));
}
