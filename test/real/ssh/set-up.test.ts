// `host add` and `host install`.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../../src/config/find-program';
import { releasedBin } from '../../support/released';
import { AGENTS_BIN, Sandbox } from '../../support/sandbox';
import { DevBox } from '../support/dev-box';

async function refusal(laptop, args) {
  const { code, stderr } = await laptop.run(args);
  expect(code, stderr).toBe(1);
  expect(stderr.trimEnd().split('\n'), 'the cause, then what to do').toHaveLength(2);
  expect(await laptop.json('host', 'ls')).toEqual([]);
  return stderr;
}

test('each way for ssh to fail is named', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.create();
  const { sshd, network } = box;
  const add = (target = 'box') => refusal(laptop, box.addArgs('box', target));

  // No resolver is asked about a name with an empty label.
  expect(await add('no..such')).toContain('unknown host');
  network.cut();
  expect(await add()).toContain('no connection');
  network.restore();

  sshd.write('authorized_keys', []);
  expect(await add()).toContain('authentication failed');
  sshd.write('known_hosts', []);
  expect(await add()).toContain('its host key is not known');
  expect(readFileSync(sshd.path('known_hosts'), 'utf8')).toBe('');
  sshd.write('known_hosts', [`box ${sshd.publicKey('user-key')}`]);
  expect(await add()).toContain('its host key has changed');

  const lost = [...box.addArgs(), '--ssh-config', 'missing'];
  expect(await refusal(laptop, lost)).toContain("ssh's config cannot be read");
  const withoutSsh = await laptop.run(box.addArgs(), { env: { PATH: laptop.dir } });
  expect(withoutSsh.stderr).toContain('ssh cannot be run');
  const option = await laptop.run(['host', 'add', 'box', '--ssh=-oProxyCommand=true']);
  expect(option).toMatchObject({ code: 2, stderr: expect.stringContaining('starts with "-"') });
});

test('each thing that a box can lack is named', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.create({ installed: false, env: { PATH: '/nowhere' } });
  const add = (...more) => refusal(laptop, [...box.addArgs(), ...more]);

  box.writeHome('.bash_profile', 'PATH=/nowhere');
  expect(await add()).toContain('Node is not installed there');
  expect(await add('--remote-command', AGENTS_BIN)).toContain('Node is not installed there');
  symlinkSync(process.execPath, join(box.machine.dir, 'bin/node'));
  box.writeHome('.bash_profile', `PATH=${box.machine.dir}/bin`);
  expect(await add()).toMatch(/agents is not installed there\n.*agents host install box/);
  expect(await add('--remote-command', '/no/agents')).toContain('agents is not installed there');
  const later = String.raw`printf '\0agents-bridge 99\n'; read; :`;
  expect(await add('--remote-command', later)).toMatch(/another protocol version.*speaks 99/);
  expect(await add('--remote-command', 'true')).toContain('no sign of agents');
});

test('on a terminal, ssh gets to ask about a new host key and for a passphrase', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.create();
  box.sshd.write('known_hosts', []);
  box.sshd.lockKey('open sesame');
  const terminal = laptop.terminal(box.addArgs());
  await terminal.waitFor('continue connecting');
  terminal.type('yes\r');
  await terminal.waitFor('Enter passphrase');
  terminal.type('open sesame\r');
  expect(await terminal.exited).toBe(0);

  // A listing never asks.
  const listing = laptop.terminal(['inbox']);
  expect(await listing.exited).toBe(0);
  await expect.poll(() => laptop.json('host', 'ls')).toMatchObject([{ state: 'locked' }]);
});

test('install copies this build to a box whose Node only a login shell finds', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.create({ installed: false, env: { PATH: '/nowhere' } });
  const { dir, env } = box.machine;
  symlinkSync(process.execPath, join(dir, 'bin/node'));
  symlinkSync('/bin/bash', join(dir, 'bin/bash'));
  box.writeHome('.bash_profile', `PATH=${dir}/bin`);
  await refusal(laptop, box.addArgs());

  expect(await laptop.ok('host', 'install', 'box')).toContain('installed agents');
  await laptop.spawn('a@box');
  const { pid } = await box.machine.json('broker', 'status');
  expect(readFileSync(`/proc/${pid}/cmdline`, 'utf8')).toContain(`${env.HOME}/.local/share/agents`);
  expect(execFileSync(join(env.HOME, '.local/bin/agents'), ['ls'], { env }).toString()).toMatch(
    /^a /m,
  );

  // Again, under a running broker.
  await laptop.ok('host', 'install', 'box');
  await laptop.ok('keys', 'a@box', 'echo $((6 * 7))', 'Enter');
  await laptop.shows('a@box', /^42$/m);
  expect((await laptop.run(['host', 'install', 'other'])).code).toBe(1);
});

test("a banner, noisy start-up files, a jump host and a login's own settings do no harm", async () => {
  const laptop = new Sandbox();
  const [jump, box] = [await DevBox.create(), await DevBox.create()];
  const allowed = readFileSync(jump.sshd.path('sshd_config'), 'utf8');
  jump.sshd.write('sshd_config', ['AllowTcpForwarding yes', allowed]);
  jump.sshd.append('authorized_keys', box.sshd.publicKey('user-key'));
  box.sshd.append('known_hosts', `box ${jump.sshd.publicKey('host-key')}`);
  box.sshd.append('sshd_config', `Banner ${box.sshd.write('banner', ['Permission denied (ha).'])}`);
  box.sshd.append(
    'ssh_config',
    ...['Host jump', 'HostName 127.0.0.1', `Port ${jump.network.port}`],
    ...['Host box', 'ProxyJump jump', 'RequestTTY force', 'RemoteCommand tmux attach'],
  );
  const noise = `seq 30000; printf 'no newline \\0\\377'; nosuch; touch ~/noisy\n`;
  for (const file of ['.bashrc', '.bash_profile']) box.writeHome(file, noise);

  await laptop.ok(...box.addArgs());
  expect(existsSync(join(box.machine.env.HOME, 'noisy'))).toBe(true);
  expect(jump.network.attempts).toBe(1);
  await laptop.spawn('a@box', ['echo', 'fine']);
  await laptop.shows('a@box', /^fine$/m);
});

test.each(['zsh', 'fish', 'dash'])(
  'a box whose shell is %s gives its login environment',
  async (name) => {
    const SHELL = findProgram(name, process.env.PATH);
    const laptop = new Sandbox();
    const box = await DevBox.create({ env: { SHELL } });
    // The account's own shell is not ours to change.
    box.sshd.append('sshd_config', `ForceCommand ${SHELL} -c "$SSH_ORIGINAL_COMMAND"`);
    rmSync(join(box.machine.env.HOME, '.bash_profile'));
    const file = { zsh: '.zshrc', fish: '.config/fish/config.fish', dash: '.profile' }[name];
    box.writeHome(file, 'export FROM_LOGIN=yes\n');
    await laptop.ok(...box.addArgs());
    await laptop.spawn('a@box', ['printenv', 'FROM_LOGIN']);
    await laptop.shows('a@box', /^yes$/m);
  },
);

test.each([
  ['bash', 'exec zsh'],
  ['bash', 'exec tmux -S ~/tmux'],
  ['tcsh', ''],
])(
  "a box whose %s ends its start with '%s' connects, with the login's PATH",
  async (name, last) => {
    const SHELL = findProgram(name, process.env.PATH);
    const laptop = new Sandbox();
    const box = await DevBox.create({ env: { SHELL, PATH: '/nowhere' } });
    const bin = join(box.machine.dir, 'bin');
    symlinkSync(process.execPath, join(bin, 'node'));
    box.sshd.append('sshd_config', `ForceCommand ${SHELL} -c "$SSH_ORIGINAL_COMMAND"`);
    box.writeHome('.bash_profile', '. ~/.bashrc\n');
    box.writeHome('.bashrc', `[ -z "$PS1" ] && return\nPATH=${bin}:$PATH\n${last}\n`);
    box.writeHome('.login', `setenv PATH ${bin}:/usr/bin\n`);
    await laptop.ok(...box.addArgs());
    await laptop.spawn('a@box', ['printenv', 'PATH']);
    await laptop.shows('a@box', bin);
  },
);

test('a shared connection that the person has opened spares the passphrase, and is left open', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.create();
  const { sshd } = box;
  sshd.write('sshd_config', ['MaxSessions 10', readFileSync(sshd.path('sshd_config'), 'utf8')]);
  sshd.append('ssh_config', 'ControlMaster auto', `ControlPath ${sshd.path('shared')}`);
  const master = spawn('ssh', ['-F', sshd.clientConfig, '-N', 'box'], { stdio: 'ignore' });
  onTestFinished(() => void master.kill());
  await expect.poll(() => existsSync(sshd.path('shared'))).toBe(true);
  sshd.lockKey('open sesame');

  await laptop.ok(...box.addArgs());
  await laptop.spawn('a@box');
  expect(box.network.attempts).toBe(1);
  await expect.poll(() => [box.clients(), box.running('bridge')]).toEqual([[master.pid], []]);
});

test("install asks before it ends the agents of a first release's broker, and restarts a later one", async () => {
  const laptop = new Sandbox();
  const box = await DevBox.create();
  const { machine } = box;
  machine.bin = releasedBin();
  const first = await machine.spawn('a');
  machine.bin = AGENTS_BIN;
  await laptop.ok(...box.addArgs());
  const { stderr } = await laptop.run(['host', 'install', 'box']);
  expect(stderr).toContain('warning: the broker on box was left running');
  expect(await machine.agent('a')).toMatchObject({ pid: first.pid });

  const terminal = laptop.terminal(['host', 'install', 'box']);
  await terminal.waitFor('replace it? [y/N]');
  terminal.type('y\r');
  expect(await terminal.exited).toBe(0);
  const resumed = await machine.agent('a');
  expect(resumed).toMatchObject({ id: first.id, pid: expect.any(Number) });

  const entry = join(machine.env.HOME, '.local/share/agents/build/dist/broker.js');
  const { version } = await machine.json('broker', 'status');
  writeFileSync(entry, readFileSync(entry, 'utf8').replaceAll(version, '0.0.9'));
  execFileSync(join(machine.env.HOME, '.local/bin/agents'), ['broker', 'restart'], {
    env: machine.env,
    stdio: 'pipe',
  });
  expect(await laptop.ok('host', 'install', 'box')).toContain('its agents carry on');
  expect(await machine.json('broker', 'status')).toMatchObject({ version });
  expect(await laptop.json('ls')).toMatchObject([{ pid: resumed.pid, instance: resumed.instance }]);
});
