// Runs a command in an agent's folder, joined to this process's stdin, stdout and stderr.
import { spawn } from 'node:child_process';
import type { WebSocket } from 'ws';
import { checkFolder } from '../config/folders';
import type { AgentInfo } from '../protocol/agent';
import { AgentsError } from '../protocol/errors';
import { ExecEndFrame, type ExecRequestFrame } from '../protocol/frames';
import { MAX_COLS, MAX_ROWS } from '../protocol/limits';
import { endOf } from '../system/command-end';
import { parseFrame } from '../system/websocket';
import type { BrokerClient } from './broker-client';
import { dialBroker } from './socket';

/** As a child of this process, so it has the caller's terminal and all else that a child inherits. */
export function execHere(
  [program = '', ...args]: string[],
  { cwd, port }: Pick<AgentInfo, 'cwd' | 'port'>,
): Promise<ExecEndFrame> {
  checkFolder(cwd);
  const env = { ...process.env, PWD: cwd, AGENTS_PORT: port?.toString() };
  const child = spawn(program, args, { cwd, env, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP'] as const) {
    // A terminal sends its own signals to both of us.
    const isTyped = process.stdin.isTTY && (signal === 'SIGINT' || signal === 'SIGQUIT');
    process.on(signal, () => isTyped || child.kill(signal));
  }
  return endOf(child);
}

/** Through a box's broker, on a terminal there if all three streams are one here. It is never tried again, since it may have begun. */
export async function execOnBox(
  command: string[],
  broker: BrokerClient,
  id: string,
): Promise<ExecEndFrame> {
  const { stdin, stdout, stderr } = process;
  const over = new AbortController();
  let socket: WebSocket | undefined;
  const send = (frame: ExecRequestFrame) => socket?.send(JSON.stringify(frame));
  const onTerminal = stdin.isTTY && stdout.isTTY && stderr.isTTY;
  const size = () => ({
    cols: Math.min(Math.max(stdout.columns, 2), MAX_COLS),
    rows: Math.min(Math.max(stdout.rows, 1), MAX_ROWS),
  });
  const ended = new Promise<ExecEndFrame>((resolve, reject) => {
    const lost = `lost the connection to ${broker.transport.label}, which ends the command`;
    const dialled = dialBroker(broker, '/exec', { id })(
      {
        opened(opened) {
          socket = opened as WebSocket;
          send({ type: 'run', command, size: onTerminal ? size() : undefined });
          if (onTerminal) stdin.setRawMode(true);
          if (onTerminal) stdout.on('resize', () => send({ type: 'resize', size: size() }));
          stdin.on('end', () => send({ type: 'end' })).on('error', () => send({ type: 'end' }));
          stdin.on('data', (bytes: Buffer) => {
            stdin.pause();
            opened.send(bytes, () => over.signal.aborted || stdin.resume());
          });
        },
        message(data, binary) {
          const end = !binary && parseFrame(ExecEndFrame, data);
          if (end) resolve(end);
          else if (binary && !(data[0] === 2 ? stderr : stdout).write(data.subarray(1)))
            socket?.pause();
        },
        broke: () => reject(new AgentsError('unreachable', lost)),
        rejected: (reason) => reject(new AgentsError('failed', reason)),
      },
      over.signal,
    );
    dialled.catch(reject);
  });
  for (const output of [stdout, stderr]) output.on('drain', () => socket?.resume());
  try {
    return await ended;
  } finally {
    over.abort();
    if (onTerminal) stdin.setRawMode(false);
    stdin.destroy();
  }
}
