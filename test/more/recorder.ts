import { writeFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { spawn } from 'node-pty';
import { vi } from 'vitest';
import { textBetween } from '../../src/kinds/read/rows';
import { Screen } from '../../src/terminal/screen';

/** A program that has drawn nothing for this long has caught up with the keys. */
const QUIET_MS = 120;
/** A spinner never rests. */
const LONGEST_DRAW_MS = 600;
/** Some keys draw nothing. */
const LONGEST_WAIT_MS = 1500;

const LIGHT = { foreground: 'rgb:2020/2020/2020', background: 'rgb:ffff/ffff/ffff' };

/** Runs a program on a PTY and keeps an asciicast of it. It never asks a reader what it sees. */
export class Recorder {
  private events = [];
  private screen: Screen;
  private pty;
  private header;
  private startedAt = performance.now();
  private drawnAt = 0;

  /** `terminal` is `dark`, `light`, or `mute` for one that answers no query about its colours. */
  constructor([program, ...args], { cols, rows, cwd, env, terminal }) {
    this.header = { version: 2, width: cols, height: rows };
    this.pty = spawn(program, args, { cols, rows, cwd, env });
    const onReply = (reply) => {
      if (terminal !== 'mute' || !reply.startsWith('\x1b]')) this.pty.write(reply);
    };
    this.screen = new Screen({ size: { cols, rows }, scrollback: 200, onReply });
    if (terminal === 'light') this.screen.colours = LIGHT;
    this.pty.onData((data) => {
      this.add('o', data);
      this.screen.write(data);
      this.drawnAt = performance.now();
    });
  }

  get text() {
    return textBetween(this.screen, 0, this.screen.size.rows);
  }

  get takesPastes() {
    return this.screen.modes.bracketedPaste;
  }

  /** Each write goes when the one before it has been drawn. */
  async press(...writes) {
    for (const keys of writes) {
      this.add('i', keys);
      this.pty.write(keys);
      await this.drawn(writes.length > 3 ? 15 : QUIET_MS);
    }
  }

  async resize(cols, rows) {
    this.add('r', `${cols}x${rows}`);
    this.screen.resize({ cols, rows });
    this.pty.resize(cols, rows);
    await this.drawn(QUIET_MS);
  }

  async until(pattern: RegExp, isShown = true) {
    await vi.waitFor(() => {
      if (pattern.test(this.text) !== isShown) throw new Error(`${pattern} on:\n${this.text}`);
    }, 60_000);
  }

  /** Adds a checkpoint, with what the keys so far should have led to. */
  async mark(id, composer, activity, draft = undefined) {
    await this.drawn(QUIET_MS, this.drawnAt);
    while (this.screen.modes.synchronized) await pause(5);
    this.add('m', JSON.stringify({ id, composer, activity, draft }));
  }

  save(file) {
    this.pty.kill('SIGHUP');
    const lines = [this.header, ...this.events].map((line) => `${JSON.stringify(line)}\n`);
    writeFileSync(file, gzipSync(lines.join(''), { level: 9 }));
  }

  private async drawn(quietMs, since = performance.now()) {
    const waitWhile = async (isDue, limitMs) => {
      const deadline = performance.now() + limitMs;
      while (isDue() && performance.now() < deadline) await pause(10);
    };
    await waitWhile(() => this.drawnAt < since, LONGEST_WAIT_MS);
    await waitWhile(() => performance.now() - this.drawnAt < quietMs, LONGEST_DRAW_MS);
  }

  private add(code, data) {
    this.events.push([Math.round(performance.now() - this.startedAt) / 1000, code, data]);
  }
}
