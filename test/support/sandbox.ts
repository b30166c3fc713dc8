import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, vi } from 'vitest';
import { findProgram } from '../../src/config/find-program';
import { findHome } from '../../src/config/home';
import { needsProgramOf, PATH } from './programs';
import { TestTerminal } from './terminal';

export const AGENTS_BIN = fileURLToPath(new URL('../../bin/agents.js', import.meta.url));
export const BASH = ['bash', '--norc', '--noprofile'];

/** A HOME and an AGENTS_HOME for one test, and the built binary to use in them. */
export class Sandbox {
  dir = realpathSync(mkdtempSync(join(tmpdir(), 'agents-')));
  bin = AGENTS_BIN;
  env;
  home;
  private terminals = [];

  constructor(env = {}) {
    mkdirSync(join(this.dir, 'user'));
    this.env = {
      PATH,
      HOME: join(this.dir, 'user'),
      AGENTS_HOME: join(this.dir, 'home'),
      // An empty TUI looks into the default tmux server.
      TMUX_TMPDIR: this.dir,
      SHELL: process.platform === 'darwin' ? findProgram('bash', PATH) : '/bin/bash',
      // Or a copy in a test would replace what is on the developer's clipboard.
      ...(process.platform === 'darwin' && { SSH_TTY: '/dev/null' }),
      TERM: 'xterm-256color',
      COLORTERM: 'truecolor',
      LANG: 'C.UTF-8',
      PS1: '$ ',
      ...env,
    };
    this.home = findHome(this.env);
    onTestFinished(() => this.dispose());
  }

  /** Starts `agents ARGS`. `done` gives its exit code and output. */
  start(args, { env = {}, cwd = this.env.HOME, input = '' } = {}) {
    const child = spawn(process.execPath, [this.bin, ...args], {
      cwd,
      env: { ...this.env, ...env },
    });
    // A command may end without reading its input.
    child.stdin.on('error', () => {}).end(input);
    const done = Promise.all([
      new Promise((resolve) => child.on('close', resolve)),
      text(child.stdout),
      text(child.stderr),
    ]).then(([code, stdout, stderr]) => ({ code, stdout, stderr }));
    return { child, done };
  }

  run(args, options = {}) {
    return this.start(args, options).done;
  }

  /** Runs a command that must succeed, and gives its stdout. */
  async ok(...args) {
    const { code, stdout, stderr } = await this.run(args);
    expect(code, `agents ${args.join(' ')}: ${stderr}`).toBe(0);
    return stdout;
  }

  async json(...args) {
    return JSON.parse(await this.ok(...args, '--json'));
  }

  async spawn(name, command = BASH, flags = []) {
    needsProgramOf(command);
    return JSON.parse(await this.ok('spawn', name, '--json', ...flags, '--', ...command));
  }

  /** The agent's row of `agents ls`. */
  async agent(name) {
    return (await this.json('ls')).find((agent) => agent.name === name);
  }

  /** Waits until the agent's screen holds the text or matches the pattern. */
  async shows(name, expected) {
    await expect.poll(() => this.ok('read', name)).toMatch(expected);
  }

  /** Runs `agents ARGS` on a real PTY. */
  terminal(args, { env = {}, ...options } = {}) {
    const terminal = new TestTerminal([process.execPath, this.bin, ...args], {
      cwd: this.env.HOME,
      env: { ...this.env, ...env },
      ...options,
    });
    this.terminals.push(terminal);
    return terminal;
  }

  async dispose() {
    await Promise.all(this.terminals.map((terminal) => terminal.close()));
    await this.run(['broker', 'stop']);
    for (const folder of [this.dir, this.home.runtime]) {
      // An agent's own daemon may still be writing, and rm's retries do not look for new files.
      await vi.waitFor(() => rmSync(folder, { recursive: true, force: true }), 30_000);
    }
  }
}

/** Runs a command that must exit 1, and gives what it said. */
export async function refusal(box, ...args) {
  const { code, stderr } = await box.run(args);
  expect(code, stderr).toBe(1);
  return stderr;
}
