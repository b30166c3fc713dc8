// Runs one command in an agent's folder, for a client on another machine. It ends with the socket.
// Each side waits for the other to read, so nothing piles up here.
import { once } from 'node:events';
import type { WebSocket } from 'ws';
import { checkFolder } from '../../config/folders';
import type { Size } from '../../protocol/agent';
import { messageOf } from '../../protocol/errors';
import { ExecRequestFrame, type ExecEndFrame } from '../../protocol/frames';
import { spawnChild } from '../../system/child';
import { endOf } from '../../system/command-end';
import { endProcessGroups } from '../../system/process-group';
import { parseFrame } from '../../system/websocket';
import { logged } from '../log';
import { PtySource, type Launch } from '../pty/pty-source';
import type { SocketRoute } from './socket-route';

/** A running command, whichever way it is joined to us. */
interface Command {
  /** Resolves when it may be given more. */
  write(bytes: Buffer): Promise<unknown>;
  control(frame: ExecRequestFrame): void;
  kill(): Promise<void>;
  ended: Promise<ExecEndFrame>;
}

type Output = (stream: 1 | 2, bytes: Uint8Array, sent: () => void) => void;

export const execSocket: SocketRoute = (broker, query) => {
  const agent = broker.registry.get({ id: query.get('id') ?? '' });
  agent.check('files');
  const { cwd } = agent.info();

  async function start(socket: WebSocket, first: Buffer): Promise<Command> {
    const frame = parseFrame(ExecRequestFrame, first);
    if (frame?.type !== 'run') throw new Error('no command was given');
    const env = {
      ...(await broker.logins.environmentFor(undefined)),
      ...broker.home.env,
      ...broker.worktrees.variablesAt(cwd),
      PWD: cwd,
    };
    checkFolder(cwd);
    const launch = { command: frame.command, cwd, env };
    const output: Output = (stream, bytes, sent) =>
      socket.send(Buffer.concat([Buffer.of(stream), bytes]), sent);
    return frame.size ? onTerminal(launch, frame.size, output) : onPipes(launch, output);
  }

  return (socket) =>
    socket.once('message', (first: Buffer) => {
      serve(socket, start(socket, first)).catch(logged('running a command'));
    });
};

async function serve(socket: WebSocket, starting: Promise<Command>): Promise<void> {
  let unwritten = 0;
  const pass = async (data: Buffer, binary: boolean) => {
    const command = await starting;
    const frame = !binary && parseFrame(ExecRequestFrame, data);
    if (frame) command.control(frame);
    else if (binary) await command.write(data);
  };
  socket.on('message', (data: Buffer, binary) => {
    unwritten++;
    socket.pause();
    // A command need not read its input.
    void pass(data, binary)
      .catch(() => {})
      .then(() => --unwritten === 0 && socket.resume());
  });
  const hangUp = () => void starting.then((command) => command.kill()).catch(() => {});
  socket.on('close', hangUp);
  const end = await starting.then(
    ({ ended }) => ended,
    (error: unknown) => ({ code: 1, error: messageOf(error) }),
  );
  socket.off('close', hangUp).send(JSON.stringify(end));
  socket.resume();
  socket.close();
}

function onPipes({ command: [program = '', ...args], cwd, env }: Launch, output: Output): Command {
  const child = spawnChild(program, args, {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe'],
  });
  const ended = endOf(child);
  child.stdin.on('error', () => {});
  for (const [stream, pipe] of [
    [1, child.stdout],
    [2, child.stderr],
  ] as const) {
    pipe.on('data', (bytes: Buffer) => {
      pipe.pause();
      output(stream, bytes, () => pipe.resume());
    });
  }
  return {
    write: (bytes) => new Promise((resolve) => child.stdin.write(bytes, resolve)),
    control: ({ type }) => type === 'end' && child.stdin.end(),
    kill: () => endProcessGroups([child.pid ?? 0]),
    ended,
  };
}

async function onTerminal(launch: Launch, size: Size, output: Output): Promise<Command> {
  const source = await PtySource.prepare(
    { ...launch, env: { ...launch.env, TERM: 'xterm-256color' } },
    size,
  );
  source.on('data', (bytes) => {
    source.setPaused(true);
    output(1, bytes, () => source.setPaused(false));
  });
  const exited = once(source, 'exit') as Promise<[number | null]>;
  source.start();
  return {
    write: (bytes) => source.write(bytes),
    control: (frame) => frame.type === 'resize' && source.resize(frame.size),
    kill: () => source.kill(),
    ended: exited.then(([code]) => ({ code: code ?? 1 })),
  };
}
