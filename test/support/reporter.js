// The smallest program that reports its own turns. It answers each line in capitals, and keeps the
// answer to a line with "slow" in it back until the file "go" is in its folder. "slow fail" then fails.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const bin = fileURLToPath(new URL('../../bin/agents.js', import.meta.url));
const report = (...args) =>
  execFileSync(process.execPath, [bin, 'report', process.env.AGENTS_NAME, ...args]);

const lines = createInterface({ input: process.stdin, output: process.stdout, prompt: 'ask> ' });
let turn = 0;
lines.prompt();
for await (const line of lines) {
  report('start', '--turn', String(++turn));
  while (line.includes('slow') && !existsSync('go')) await pause(50);
  if (line.includes('slow fail'))
    report('failed', '--turn', String(turn), '--reason', 'it was told to');
  else report('stop', '--turn', String(turn), '--answer', line.trim().toUpperCase());
  lines.prompt();
}
