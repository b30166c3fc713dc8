// Plays `agents demo` on a PTY, and saves its screen as docs/screenshot.svg.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import './ensure-build.js';
import { terminalSvg } from './terminal-svg.js';

// Loaded only now, since a fresh checkout has just installed them.
const require = createRequire(import.meta.url);
const { Terminal } = require('@xterm/headless');
const { spawn } = require('node-pty');

const SIZE = { cols: 144, rows: 28 };
const DEADLINE_MS = 90_000;
const PREFIX = '\x1d';

const xterm = new Terminal({ ...SIZE, allowProposedApi: true });
const env = { PATH: process.env.PATH, TERM: 'xterm-256color', LANG: 'C.UTF-8' };
const pty = spawn(process.execPath, ['bin/agents.js', 'demo'], { ...SIZE, env });
pty.onData((data) => xterm.write(data));
xterm.onData((reply) => pty.write(reply));
const ended = new Promise((resolve) => pty.onExit(resolve));

const frames = new EventTarget();
xterm.onWriteParsed(() => frames.dispatchEvent(new Event('frame')));
const text = () =>
  Array.from({ length: SIZE.rows }, (_, y) =>
    xterm.buffer.active.getLine(y).translateToString(),
  ).join('\n');

async function shows(...patterns) {
  const signal = AbortSignal.timeout(DEADLINE_MS);
  while (!patterns.every((pattern) => pattern.test(text()))) {
    await once(frames, 'frame', { signal }).catch(() => {
      throw new Error(`the demo never showed ${patterns.join(' and ')}:\n${text()}`);
    });
  }
}

try {
  await shows(/1\/3/, /1 api .*idle/);
  pty.write('add discount codes to the ca');
  await shows(
    /1 held/,
    /A message is waiting/,
    /3 tests .*done/,
    /1\. Yes/,
    /npm install passkeys/,
    /5 need you/,
  );
  writeFileSync('docs/screenshot.svg', terminalSvg(xterm));
} finally {
  pty.write(`${PREFIX}d`);
  await ended;
}
