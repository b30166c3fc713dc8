// Only a process's parent can learn its exit code, and a broker may not live to see it. So each program
// has a small shell for a parent, outside the program's session, where no key or signal of the
// program's reaches it. The broker talks to it over a second terminal, the control line:
//
//   parent: "pid N"    the process is there, and waits to become the program
//   broker: a newline  start it; later on, say the exit code again
//   parent: "exit N"   the program has ended
//
// The parent ends when the control line is closed.
import { EventEmitter } from 'node:events';
import { writeSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../config/find-program';
import { AgentsError } from '../../protocol/errors';
import type { Environment } from '../../protocol/routes/agents';
import { shellQuote } from '../../protocol/shell-quote';
import { printableLine } from '../../protocol/text';
import { platform } from '../../system/platform';
import { toolPath } from '../../system/platform/platform';
import { identify, type ProcessIdentity } from '../../system/process-identity';
import { waitUntil } from '../../system/wait';
import { binaries, native } from './native';
import { PtyReader } from './pty-reader';

export interface Launch {
  command: string[];
  cwd: string;
  env: Environment;
}

/** What a shell would drop or change, or macOS would purge, on the way to the program. */
const LOST_IN_A_SHELL = /\W|^\d|^DYLD_|^(PS[124]|IFS|OPTIND|PPID|OLDPWD|SHELLOPTS|BASHOPTS)$/;
/** Linux takes 128 KiB for one variable. This many characters fit, however they are encoded. */
const PIECES = /[^]{1,30000}/gu;
/** Enough to hold a complaint of the shell's. */
const MAX_HEARD_CHARACTERS = 1000;
const START_TIMEOUT_MS = 20_000;

const PARENT = '"$@"; set -- $?; while echo "exit $1"; read -r _; do :; done';

/** The broker's end of a control line. It emits `heard` whenever one of its fields may have changed. */
export class Parent extends EventEmitter<{ heard: [] }> {
  exitCode?: number;
  /** Somebody has killed it, so the exit code will never be known. */
  lost = false;
  readonly line: PtyReader;
  private pid?: number;
  /** The last that came over the line. */
  private heard = '';

  constructor(descriptor: number) {
    super();
    this.line = new PtyReader(
      descriptor,
      (bytes) => this.hear(bytes.toString()),
      () => {
        this.lost = true;
        this.emit('heard');
      },
    );
    this.line.start();
  }

  /** Makes a process that has `tty` as its controlling terminal, and waits for `prompt`. */
  static start({ command, cwd, env }: Launch, tty: string): Parent {
    const variables = Object.entries({ ...env, PWD: cwd });
    const restored = variables.filter(([name]) => LOST_IN_A_SHELL.test(name));
    // Not as arguments of the parent, where `pkill -f` and `ps` would take it for the program.
    const pieces = commandLine(command, restored).match(PIECES) ?? [];
    const carried = pieces.map((piece, i) => [`AGENTS_COMMAND_${i}`, piece]);
    const names = carried.map(([name]) => name);
    const script = [
      // The first terminal that the leader of a session opens becomes its own.
      'exec 3<>"$1"',
      '"$2" iutf8 ixany imaxbel brkint <&3 || exit',
      'echo "pid $$"',
      'read -r AGENTS_START || exit',
      'exec <&3 >&3 2>&3 3>&-',
      `eval "unset ${names.join(' ')}; exec $${names.join('$')}"`,
    ].join('; ');
    const [newSession, ...options] = platform.newSession;
    const waiter = [
      tool(newSession),
      ...options,
      '/bin/sh',
      '-c',
      script,
      'agents',
      tty,
      tool('stty'),
    ];
    const { fd } = native.fork(
      '/bin/sh',
      ['-c', PARENT, 'agents-parent', ...waiter],
      [...variables.filter((each) => !restored.includes(each)), ...carried].map(assignment),
      cwd,
      ...([80, 24, -1, -1, true] as const),
      join(binaries.folder, 'spawn-helper'),
      () => {},
    );
    return new Parent(fd);
  }

  async waitingProcess(): Promise<ProcessIdentity> {
    const hasAnswered = () => this.pid ?? this.exitCode ?? (this.lost || undefined);
    await waitUntil(hasAnswered, { on: [[this, 'heard']], withinMs: START_TIMEOUT_MS });
    const found = this.pid && identify(this.pid);
    if (found) return found;
    const cause = printableLine(this.heard.split('\r')[0] ?? '') || 'it did not answer';
    throw new AgentsError('failed', `a process could not be started: ${cause}`);
  }

  prompt(): void {
    try {
      writeSync(this.line.descriptor, '\n');
    } catch {
      // The line is full of earlier prompts, or the parent is lost, which reading it shows.
    }
  }

  private hear(text: string): void {
    this.heard = (this.heard + text).slice(-MAX_HEARD_CHARACTERS);
    // The line echoes a prompt wherever it falls, but the parent writes each of its lines at once.
    for (const [, word, number] of this.heard.matchAll(/^(pid|exit) (\d+)\r$/gm)) {
      this[word === 'pid' ? 'pid' : 'exitCode'] = Number(number);
    }
    this.emit('heard');
  }
}

const assignment = (variable: string[]) => variable.join('=');

function commandLine(command: string[], restored: string[][]): string {
  // `env` would take such a program for one more variable.
  const program = command[0]?.includes('=') ? [tool('nice'), '-n', '0', ...command] : command;
  const words =
    restored.length > 0 ? [tool('env'), '--', ...restored.map(assignment), ...program] : command;
  return words.map(shellQuote).join(' ');
}

/** The program's own PATH may hold none of the system's folders. */
function tool(name: string): string {
  const found = findProgram(name, toolPath());
  if (found) return found;
  throw new AgentsError('failed', `${name}, which starts a program on a terminal, was not found`);
}
