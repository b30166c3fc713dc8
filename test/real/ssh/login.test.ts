// `ssh box`, then `agents tui`; and the SSH agent that a login brings with it.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { Sandbox } from '../../support/sandbox';
import { TestTerminal } from '../../support/terminal';
import { PREFIX, cellAt, keyLogger, openTui, paneShows, showsPanes } from '../../tui/view';
import { DevBox } from '../support/dev-box';

function logIn(box, command, { env = {}, ...size } = {}) {
  const ssh = ['ssh', '-F', box.sshd.clientConfig, '-t', '-A', 'box', command];
  const { PATH } = box.machine.env;
  const terminal = new TestTerminal(ssh, {
    ...size,
    env: { PATH, TERM: 'xterm-256color', ...env },
  });
  onTestFinished(() => terminal.close());
  return terminal;
}

/** A real ssh-agent with one key. Gives the variable that leads to it. */
async function sshAgent({ sshd }, key, { flags = [], env = {} } = {}) {
  const SSH_AUTH_SOCK = sshd.path(`${key}.sock`);
  const agent = spawn('/usr/bin/ssh-agent', ['-D', '-a', SSH_AUTH_SOCK], { env, stdio: 'ignore' });
  onTestFinished(() => void agent.kill());
  await expect.poll(() => existsSync(SSH_AUTH_SOCK)).toBe(true);
  if (!existsSync(sshd.path(key))) sshd.makeKey(key);
  execFileSync('/usr/bin/ssh-add', ['-q', ...flags, sshd.path(key)], { env: { SSH_AUTH_SOCK } });
  return { SSH_AUTH_SOCK };
}

test.each([
  ['tmux', 'xterm-256color', 'tmux -S ~/tmux -f /dev/null new agents tui', 208],
  ['screen', 'xterm', 'SCREENDIR=~/screens screen -U agents tui', expect.toBeOneOf([1, 3, 9, 11])],
])('it works at 40x12 in %s on %s, in a login', async (_, TERM, command, orange) => {
  const box = await DevBox.create();
  await box.machine.spawn('a', keyLogger('\x1b[38;2;255;135;0m'));
  const terminal = logIn(box, command, { cols: 40, rows: 12, env: { TERM } });
  const pane = await paneShows(terminal, 'a', 'ready');
  expect(cellAt(terminal.xterm, pane.x, pane.y).getFgColor()).toEqual(orange);
  terminal.type('one\x1b[A');
  await paneShows(terminal, 'a', /^ready one\^\[\[A$/m);
  terminal.type(`${PREFIX}d`);
  expect(await terminal.exited).toBe(0);
});

test('on a slow link frames are skipped, and a dropped login leaves the agents running', async () => {
  const box = await DevBox.create();
  const flood =
    'while [ ! -e ~/stop ]; do head -c 9000 /dev/urandom | base64; done; echo over; cat';
  await box.machine.spawn('a', keyLogger());
  const before = await box.machine.spawn('flood', ['sh', '-c', flood]);
  Object.assign(box.network, { roundTripMs: 100, bitsPerSecond: 500_000 });
  const terminal = logIn(box, 'agents tui', { cols: 200, rows: 50 });
  await showsPanes(terminal, '*a flood');
  await expect.poll(() => terminal.output.length).toBeGreaterThan(200_000);
  terminal.type('typed');
  await paneShows(terminal, 'a', 'ready typed');
  box.writeHome('stop', '');
  await paneShows(terminal, 'flood', /^over$/m);
  // ssh alone would let 2 MB queue up, which is 1,500 packets.
  expect(box.network.longestQueue).toBeLessThan(80);

  box.network.cut();
  expect(await terminal.exited).toBe(255);
  await expect.poll(() => box.running('tui')).toEqual([]);
  expect(await box.machine.agent('flood')).toMatchObject({ pid: before.pid, exitCode: null });
});

test("an old pane uses the SSH agent of each new login, and of a laptop's TUI", async () => {
  const box = await DevBox.create();
  const usesKey = async (terminal, name, key) => {
    await paneShows(terminal, name, /idle|done/, 'top');
    const link = { ...box.machine.env, SSH_AUTH_SOCK: join(box.machine.home.runtime, 'ssh-agent') };
    const keys = async () => (await promisify(execFile)('ssh-add', ['-L'], { env: link })).stdout;
    await expect.poll(keys).toContain(box.sshd.publicKey(key));
    terminal.type(`clear; ssh-add -L | cmp - ${box.sshd.path(key)}.pub && echo "has" ${key}\r`);
    await paneShows(terminal, name, `has ${key}`);
  };
  const first = logIn(box, 'agents spawn a -- bash --norc && agents tui', {
    env: await sshAgent(box, 'first'),
  });
  await usesKey(first, 'a', 'first');
  await first.close();
  await usesKey(logIn(box, 'agents tui', { env: await sshAgent(box, 'second') }), 'a', 'second');

  box.sshd.append('ssh_config', 'ForwardAgent yes');
  const laptop = new Sandbox(await sshAgent(box, 'third'));
  await laptop.ok(...box.addArgs());
  await usesKey(await openTui(laptop), 'a@box', 'third');
});

test('a key that waits for a touch marks its host, which connects once it is given', async () => {
  const box = await DevBox.create();
  const [touch, askpass] = ['touch', 'askpass'].map((name) => box.sshd.path(name));
  const script = `#!/bin/sh\nuntil [ -e ${touch} ]; do /bin/sleep 0.1; done\n`;
  writeFileSync(askpass, script, { mode: 0o755 });
  const env = { SSH_ASKPASS: askpass, SSH_ASKPASS_REQUIRE: 'force' };
  const laptop = new Sandbox(await sshAgent(box, 'user-key', { flags: ['-c'], env }));
  writeFileSync(touch, '');
  await laptop.ok(...box.addArgs());
  await laptop.spawn('a@box');
  rmSync(touch);

  const terminal = await openTui(laptop);
  await paneShows(terminal, 'a@box', 'needs a touch', 'bottom');
  expect(terminal.lines().at(-1)).toContain('box locked');
  writeFileSync(touch, '');
  await paneShows(terminal, 'a@box', 'idle', 'top');
});
