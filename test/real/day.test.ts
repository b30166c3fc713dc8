// Follows docs/day.md in a shell on a terminal. The commands are the page's own, and every key and
// quoted word is checked against it.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Checkout } from '../support/repository';
import { AGENTS_BIN, BASH } from '../support/sandbox';
import { TestTerminal } from '../support/terminal';
import { installed } from './isolation.js';
import { answerTo, RealSandbox } from './support/real-sandbox';

const PAGE = readFileSync(new URL('../../docs/day.md', import.meta.url), 'utf8');
const BYTES = { Enter: '\r', Tab: '\t', Esc: '\x1b[27u' };
const TEAM = ['api', 'web', 'docs'];
const SUMMARY = 'The change is small.';

/** A person who goes through the page, one section at a time. */
class Reader {
  terminal;
  /** The commands of the page that have not been run yet. */
  commands = PAGE.match(/^```sh\n[^]*?^```/gm).flatMap((block) => block.split('\n').slice(1, -1));
  private section = '';

  constructor(box, cwd) {
    const bin = join(box.dir, 'bin');
    mkdirSync(bin);
    symlinkSync(AGENTS_BIN, join(bin, 'agents'));
    // Left to itself, Claude Code would approve the mock's commands without asking.
    const claude = `#!/bin/sh\nexec '${installed('.bin/claude')}' --permission-mode manual "$@"`;
    writeFileSync(join(bin, 'claude'), claude, { mode: 0o755 });
    const env = { ...box.env, PATH: `${bin}:${box.env.PATH}`, PS1: 'exit $? > ' };
    this.terminal = new TestTerminal(BASH, { cols: 180, rows: 60, cwd, env });
    onTestFinished(() => this.terminal.close());
  }

  turnTo(heading) {
    this.section = PAGE.split(/^## /m).find((text) => text.startsWith(`${heading}\n`));
  }

  /** Types the page's next command. */
  start() {
    const command = this.commands.shift();
    expect(this.section).toContain(`\n${command}\n`);
    this.terminal.xterm.reset();
    this.terminal.type(`${command}\r`);
  }

  /** Waits for that command to succeed, and gives what it has left on the screen. */
  async ended() {
    await this.terminal.waitFor(/^exit \d+ > \s*$(?![^])/m);
    expect(this.terminal.text().trimEnd()).toMatch(/exit 0 >$/);
    return this.terminal.text();
  }

  run() {
    this.start();
    return this.ended();
  }

  press(...keys) {
    for (const key of keys) {
      expect(this.section).toContain(`\`${key}\``);
      this.terminal.type(BYTES[key] ?? key.replace('Ctrl+] ', '\x1d'));
    }
  }

  async sees(words) {
    expect(this.section).toContain(`\`${words}\``);
    await this.terminal.waitFor(words);
  }
}

test('the day of the manual, with Claude Code and Codex', async () => {
  const box = await RealSandbox.create();
  const repo = Checkout.create(box, { 'README.md': 'A shop.\n' }, 'shop');
  const { model } = box;
  box.prepare('claude', { cwd: repo.path });
  box.prepare('codex', { cwd: repo.path });
  model.when('Add a health check', { shell: 'echo healthy > health.txt' });
  model.when('Add a status page', { shell: 'echo up > status.html' });
  model.when('Describe the install', { shell: 'echo npm install > INSTALL.md' });
  model.when('Then sum up your change', { text: SUMMARY });
  model.when('Answer with JSON', { shell: 'echo [true] > health.txt' });
  const work = {
    api: model.hold('Add a health'),
    docs: model.hold('Describe the'),
    web: model.hold('Add a status'),
  };
  const reader = new Reader(box, repo.path);
  const { terminal } = reader;
  const allReach = (fields) => Promise.all(TEAM.map((name) => box.reaches(name, fields)));
  /** A key that comes just as a question shows is not taken for its answer. */
  const answerUntil = (key, left) =>
    expect
      .poll(
        async () => {
          const agents = await Promise.all(TEAM.map((name) => box.agent(name)));
          const open = agents.filter(({ question }) => question).length;
          if (open > left) key();
          return open;
        },
        { interval: 2000 },
      )
      .toBeLessThanOrEqual(left);
  await reader.ended();

  reader.turnTo('Start three agents');
  for (const name of TEAM) expect(await reader.run()).toContain(`agents/${name}`);
  await allReach({ status: 'working', held: 0 });

  reader.turnTo('Watch them');
  reader.start();
  await terminal.waitFor('agents/docs');
  reader.press('Ctrl+] o');
  await terminal.waitFor('┏━ 2 web');
  reader.press('Ctrl+] m', 'Then sum up your change', 'Tab', 'a', 'Enter');
  await allReach({ held: 1 });
  await reader.sees('1 held');

  reader.turnTo('Leave');
  reader.press('Ctrl+] d');
  expect(await reader.ended()).toContain('the agents go on running');
  // In a known order, since the oldest question is visited first.
  for (const [name, { release }] of Object.entries(work)) {
    release();
    await box.reaches(name, { status: 'blocked', question: expect.anything() });
  }
  expect((await reader.run()).match(/▲ blocked/g)).toHaveLength(3);

  reader.turnTo('Come back and answer');
  reader.start();
  await reader.sees('since you left');
  await reader.sees('3 need you');
  reader.press('Ctrl+] a');
  await terminal.waitFor(/┃ ❯ 1\. Yes/);
  await answerUntil(() => reader.press('Enter'), 2);
  await terminal.waitFor((text) => text.includes(SUMMARY) && text.includes('2 need you'));
  reader.press('Ctrl+] /');
  terminal.type('The change');
  reader.press('Enter', 'v', '$', 'y');
  await terminal.waitFor(() => terminal.output.includes('\x1b]52;'));
  expect(atob(/\x1b\]52;\w*;([\w+/=]*)/.exec(terminal.output)[1]).trim()).toBe(SUMMARY);
  reader.press('Ctrl+] q');
  await terminal.waitFor('Yes, proceed');
  await answerUntil(() => reader.press('1'), 0);
  await allReach({ summary: SUMMARY, held: 0 });
  await terminal.waitFor('none open');
  expect(terminal.text()).not.toContain('closed elsewhere');
  reader.press('Esc');

  reader.turnTo('Review');
  reader.press('Ctrl+] 1', 'Ctrl+] g');
  await terminal.waitFor(/health\.txt[^]*\+healthy/);
  reader.press('/');
  terminal.type('healthy\r');
  reader.press('c', 'Answer with JSON', 'Enter', 's');
  await terminal.waitFor('api is waiting for an answer');
  reader.press('Ctrl+] q');
  await answerUntil(() => reader.press('1'), 0);
  reader.press('Esc');
  await box.reaches('api', { turns: 3, status: expect.stringMatching(/idle|done/) });
  reader.press('Ctrl+] g');
  await terminal.waitFor('+[true]');
  reader.press('m');
  reader.press('Enter');
  await terminal.waitFor('merged 1 commit of agents/api into main');
  reader.press('q');

  reader.turnTo('Finish from the shell');
  reader.press('Ctrl+] d');
  await reader.ended();
  expect(await reader.run()).toMatch(new RegExp(`Add a status page[^]*${SUMMARY}`));
  expect(await reader.run()).toMatch(/status\.html[^]*\+up/);
  await reader.run();
  expect(await reader.run()).toContain(answerTo('Is anything left to do?'));
  await reader.run();
  await reader.run();

  expect(reader.commands).toEqual([]);
  expect(['health.txt', 'status.html', 'INSTALL.md'].map((name) => repo.read(name))).toEqual([
    '[true]\n',
    'up\n',
    'npm install\n',
  ]);
  expect([await box.json('ls'), repo.git('branch')]).toEqual([[], '* main']);
});
