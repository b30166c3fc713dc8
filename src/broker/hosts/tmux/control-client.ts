import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { AgentsError } from '../../../protocol/errors';
import type { TmuxHost } from '../../../protocol/host';
import { spawnChild } from '../../../system/child';
import { platform } from '../../../system/platform';
import { logged } from '../../log';

/** tmux answers in a millisecond. One that is silent for this long is stopped or stuck. */
const SILENCE_MS = 10_000;
/** A client that is killed with output on its way can upset older servers, so it is first asked to go. */
const LEAVE_MS = 2000;
/**
 * `ignore-size`: we have no say in the size of any window. `pause-after`: when we fall behind, tmux
 * stops sending a pane's output, and does not stop the pane. `-E`: the session's environment stays.
 */
const ATTACH = ['-C', 'attach-session', '-E', '-f', 'ignore-size,pause-after=2', '-t'];
/**
 * A client whose reader has died stays attached for ever, waiting to hand over its last output. So a
 * shell ends it when our side of its stderr, which is a socket, closes without a word.
 */
const ENDS_WITH_US = '(read _ <&2 || kill -KILL $$) >/dev/null & exec "$@" 2>/dev/null';
const OUTPUT = /^%extended-output (%\d+) [^:]*: /;
const OCTAL = /\\([0-7]{3})/g;

/** The lines that each command printed, with one character for each byte. */
export type Reply = string[][];

interface Request {
  commands: number;
  reply: Reply;
  settle(error?: Error): void;
}

interface ClientEvents {
  attached: [];
  /** One character for each byte. */
  output: [pane: string, bytes: string];
  /** Any other line that tmux sends unasked. */
  notice: [name: string, first: string];
  /** It is about to close, since tmux does not answer. */
  silent: [];
  closed: [];
}

/** The command line for one server. `-N`: it never starts one. */
export function tmuxCommand({ program, target }: TmuxHost, args: string[]): [string, ...string[]] {
  // A client cannot speak to a server of another release, so the server's own file is best.
  return [
    platform.programListeningAt(target, /^tmux/) ?? program,
    '-N',
    '-u',
    '-S',
    target,
    ...args,
  ];
}

export function runTmux([program, ...args]: [string, ...string[]]) {
  const env = { ...process.env, TMUX: undefined, TMUX_PANE: undefined };
  return spawnChild(program, args, { env, cwd: '/', stdio: ['pipe', 'pipe', 'pipe'] });
}

/** One word of a tmux command, whatever its bytes. */
export function tmuxWord(bytes: string): string {
  const octal = (byte: string) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `"${bytes.replace(/[^\w .,:/-]/g, octal)}"`;
}

/** One client in tmux's control mode. It is sent the output of one session's panes, and can ask about any. */
export class ControlClient extends EventEmitter<ClientEvents> {
  attached = false;
  closed = false;
  private readonly child;
  private readonly requests: Request[] = [];
  /** Between `%begin` and the `%end` or `%error` that has the same `tag`. */
  private block?: { tag: string; lines: string[] };
  private unfinishedLine = '';
  private readonly silence = setTimeout(() => this.checkAlive(), SILENCE_MS);

  constructor(
    address: TmuxHost,
    readonly session: string,
  ) {
    super();
    this.child = runTmux([
      '/bin/sh',
      '-c',
      ENDS_WITH_US,
      'sh',
      ...tmuxCommand(address, [...ATTACH, session]),
    ]);
    const lifeline = this.child.stderr as Socket;
    this.child
      .on('error', () => this.close())
      .on('exit', () => {
        lifeline.end('\n');
        this.close();
      });
    this.child.stdin.on('error', () => this.close());
    lifeline.on('error', () => {}).resume();
    this.child.stdout.setEncoding('latin1').on('data', (text: string) => this.receive(text));
  }

  /**
   * tmux runs the commands of one line with no output in between, and `take` is called at that very
   * place in the stream. `commands` is how many will run, nested ones included.
   */
  ask<T>(line: string, commands: number, take: (reply: Reply) => T): Promise<T> {
    if (this.closed) return Promise.reject(lost());
    return new Promise((resolve, reject) => {
      const reply: Reply = [];
      const settle = (error?: Error) => {
        try {
          if (error) throw error;
          resolve(take(reply));
        } catch (thrown) {
          reject(thrown instanceof Error ? thrown : new Error(String(thrown)));
        }
      };
      if (this.requests.push({ commands, reply, settle }) === 1) this.silence.refresh();
      this.child.stdin.write(`${line}\n`);
    });
  }

  close(reason = lost()): void {
    if (this.closed) return;
    this.closed = true;
    clearTimeout(this.silence);
    this.child.stdin.end();
    setTimeout(() => this.child.kill('SIGKILL'), LEAVE_MS).unref();
    for (const request of this.requests.splice(0)) request.settle(reason);
    this.emit('closed');
  }

  private checkAlive(): void {
    if (this.attached && this.requests.length === 0) return;
    this.emit('silent');
    this.close(
      new AgentsError('unreachable', 'tmux does not answer', 'What it was sent may still arrive.'),
    );
  }

  private receive(text: string): void {
    if (this.requests.length > 0) this.silence.refresh();
    const lines = text.split('\n');
    lines[0] = this.unfinishedLine + (lines[0] ?? '');
    this.unfinishedLine = lines.pop() ?? '';
    for (const line of lines) {
      try {
        if (!this.closed) this.read(line);
      } catch (error) {
        logged('reading from tmux')(error);
      }
    }
  }

  private read(line: string): void {
    if (this.block) return this.readBlock(this.block, line);
    const [prefix, pane] = OUTPUT.exec(line) ?? [];
    if (prefix && pane) {
      const byte = (_: string, digits: string) => String.fromCharCode(parseInt(digits, 8));
      return void this.emit('output', pane, line.slice(prefix.length).replace(OCTAL, byte));
    }
    const [name = '', first = ''] = line.split(' ', 2);
    if (name === '%begin') this.block = { tag: line.slice(name.length), lines: [] };
    // With `detach-on-destroy off`, tmux moves a client to another session.
    else if (name === '%exit' || (name === '%session-changed' && first !== this.session))
      this.close();
    else if (name === '%session-changed') {
      this.attached = true;
      this.emit('attached');
    } else this.emit('notice', name, first);
  }

  private readBlock({ tag, lines }: { tag: string; lines: string[] }, line: string): void {
    const failed = line === `%error${tag}`;
    if (!failed && line !== `%end${tag}`) return void lines.push(line);
    this.block = undefined;
    const [request] = this.requests;
    // The attach itself, and the commands of the person's hooks, are flagged 0.
    if (!request || !tag.endsWith(' 1')) return;
    // After an error, tmux skips the rest of the line.
    if (request.reply.push(lines) < request.commands && !failed) return;
    this.requests.shift();
    request.settle(failed ? new AgentsError('failed', `tmux: ${lines.join(' ')}`) : undefined);
  }
}

function lost(): AgentsError {
  return new AgentsError('unreachable', 'the connection to tmux is lost');
}
