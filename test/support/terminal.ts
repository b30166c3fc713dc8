import { Unicode11Addon } from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';
import { spawn } from 'node-pty';
import { needsProgramOf } from './programs';

const DEADLINE_MS = 45_000;

/** A person's terminal: a program on a real PTY, drawn by a stock emulator that shares no code with ours. */
export class TestTerminal {
  xterm;
  pty;
  /** Everything that the program has written. */
  output = '';
  exitCode = undefined;
  exited;

  constructor([program, ...args], { cols = 120, rows = 30, cwd, env }) {
    needsProgramOf([program]);
    this.xterm = new xterm.Terminal({ cols, rows, allowProposedApi: true, logLevel: 'off' });
    this.xterm.loadAddon(new Unicode11Addon());
    this.xterm.unicode.activeVersion = '11';
    this.pty = spawn(program, args, { cols, rows, cwd, env });
    this.pty.onData((data) => {
      this.output += data;
      this.xterm.write(data);
    });
    this.xterm.onData((reply) => this.type(reply));
    this.exited = new Promise((resolve) => {
      this.pty.onExit(({ exitCode, signal }) => {
        this.exitCode = signal ? 128 + signal : exitCode;
        this.xterm.write('', () => resolve(this.exitCode));
      });
    });
  }

  type(keys) {
    if (this.exitCode === undefined) this.pty.write(keys);
  }

  resize(cols, rows) {
    this.xterm.resize(cols, rows);
    this.pty.resize(cols, rows);
  }

  lines() {
    const buffer = this.xterm.buffer.active;
    return Array.from({ length: this.xterm.rows }, (_, y) =>
      buffer.getLine(buffer.baseY + y).translateToString(true),
    );
  }

  text() {
    return this.lines().join('\n');
  }

  /** Waits until the screen holds the text, matches the pattern or satisfies the function. */
  waitFor(expected) {
    const holds = () => {
      if (typeof expected === 'function') return expected(this.text());
      return typeof expected === 'string'
        ? this.text().includes(expected)
        : expected.test(this.text());
    };
    if (holds()) return Promise.resolve();
    const failure = new Error();
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        listener.dispose();
        failure.message = `never saw ${expected} on:\n${this.text()}`;
        reject(failure);
      }, DEADLINE_MS);
      const listener = this.xterm.onWriteParsed(() => {
        if (!holds()) return;
        clearTimeout(timer);
        listener.dispose();
        resolve();
      });
    });
  }

  /** Hangs up, as closing the window does. */
  async close() {
    if (this.exitCode === undefined) this.pty.kill('SIGHUP');
    const force = setTimeout(() => this.pty.kill('SIGKILL'), 5000);
    await this.exited;
    clearTimeout(force);
  }
}
