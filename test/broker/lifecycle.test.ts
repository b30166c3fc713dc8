import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findHome } from '../../src/config/home';
import { crashBroker, ended, killBroker } from '../support/processes';
import { filesOf } from '../support/resources';
import { AGENTS_BIN, Sandbox } from '../support/sandbox';

/** Runs a broker's own entry, as a command does that finds none, and gives its exit code. */
async function startBroker(box) {
  const entry = join(AGENTS_BIN, '../../dist/broker.js');
  return (await once(spawn(process.execPath, [entry], { env: box.env }), 'exit'))[0];
}

test('ten racing commands get one broker, also over a stale socket', async () => {
  const box = new Sandbox();
  await box.ok('broker', 'start');
  await crashBroker(box);
  expect(existsSync(box.home.socket)).toBe(true);

  const started = await Promise.all(Array.from({ length: 10 }, () => box.json('broker', 'start')));
  expect(new Set(started.map(({ pid }) => pid)).size).toBe(1);
  expect(readdirSync(box.home.state).filter((name) => name.startsWith('owner'))).toHaveLength(1);
});

test('a claim whose pid now belongs to another process does not block the start', async () => {
  const box = new Sandbox();
  mkdirSync(box.home.state);
  const stale = JSON.stringify({ pid: process.pid, startedAt: '1', boot: 'earlier' });
  symlinkSync(stale, join(box.home.state, 'owner.7'));
  expect(await box.json('ls')).toEqual([]);
});

test('status, stop, help and version start no broker', async () => {
  const box = new Sandbox();
  expect(await box.run(['broker', 'status'])).toMatchObject({ code: 1, stdout: '' });
  for (const args of [['broker', 'stop'], ['--help'], ['--version']]) await box.ok(...args);
  expect(existsSync(box.home.state)).toBe(false);
});

test('the socket is private, also for a home too long to hold one', async () => {
  const box = new Sandbox();
  box.env.AGENTS_HOME = join(box.dir, 'é long name '.repeat(12));
  box.home = findHome(box.env);
  const { socket } = await box.json('broker', 'start');
  expect(Buffer.byteLength(socket)).toBeLessThan(104);
  expect(statSync(dirname(socket)).mode & 0o777).toBe(0o700);
});

test('two homes never see each other, and an agent reaches its own broker', async () => {
  const [own, xdg] = [new Sandbox(), new Sandbox({ AGENTS_HOME: '' })];
  await own.spawn('one');
  await xdg.spawn('two', ['sh', '-c', 'HOME=/ node "$0" ls; cat', AGENTS_BIN]);
  await xdg.shows('two', /^ *two /m);
  expect((await own.json('ls')).map(({ name }) => name)).toEqual(['one']);
  expect(xdg.home.state).toBe(join(xdg.env.HOME, '.local/state/agents'));
});

test('`broker run` stays through a crash and a restart, refuses a second, and ends cleanly on SIGTERM', async () => {
  const box = new Sandbox();
  const { child, done } = box.start(['broker', 'run']);
  await expect.poll(async () => (await box.run(['broker', 'status'])).code).toBe(0);
  expect(await box.run(['broker', 'run'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already running'),
  });
  const agent = await box.spawn('a');
  await killBroker(box);
  await box.ok('broker', 'restart');
  expect([child.exitCode, (await box.agent('a')).pid]).toEqual([null, agent.pid]);
  child.kill('SIGTERM');
  expect((await done).code).toBe(0);
  await ended(agent.pid);
  expect(await box.agent('a')).toMatchObject({ status: 'gone', pid: null });
});

test('on a terminal, `broker stop` asks first', async () => {
  const box = new Sandbox();
  await box.spawn('a');
  for (const [answer, running] of [
    ['n', 0],
    ['y', 1],
  ]) {
    const terminal = box.terminal(['broker', 'stop']);
    await terminal.waitFor('1 running agent?');
    terminal.type(`${answer}\r`);
    await terminal.exited;
    expect((await box.run(['broker', 'status'])).code).toBe(running);
  }
});

test('a socket that is deleted is back by itself, unless something else listens there', async () => {
  const box = new Sandbox();
  const { pid } = await box.json('broker', 'start');
  rmSync(box.home.runtime, { recursive: true });
  expect(await box.json('broker', 'status')).toMatchObject({ pid });

  const other = createServer((_request, response) => response.end());
  onTestFinished(() => void other.close());
  await once(other.listen(`${box.home.socket}.new`), 'listening');
  const looked = once(other, 'connection');
  renameSync(`${box.home.socket}.new`, box.home.socket);
  const { ino } = statSync(box.home.socket);
  await looked;
  expect(statSync(box.home.socket).ino).toBe(ino);

  rmSync(box.home.socket);
  expect(await box.json('broker', 'stop')).toEqual({ stopped: true });
  await ended(pid);
});

test('when the state folder is deleted there is still one broker, and it restores its files', async () => {
  const box = new Sandbox();
  const agent = await box.spawn('a', ['sh', '-c', 'echo early; seq 50; sleep 1000']);
  await box.run(['send', 'a', 'held']);
  const { pid } = await box.json('broker', 'status');
  // Stopped, so that a command comes before it has noticed.
  process.kill(pid, 'SIGSTOP');
  rmSync(box.home.state, { recursive: true });
  const again = box.run(['spawn', 'a', '--', 'cat']);
  const starter = startBroker(box);
  await expect.poll(() => existsSync(box.home.runtime)).toBe(true);
  process.kill(pid, 'SIGCONT');
  expect((await again).stderr).toContain('already taken');
  expect(await starter).toBe(0);
  expect(await box.json('broker', 'status')).toMatchObject({ pid });

  await expect
    .poll(() => filesOf(box).join())
    .toMatch(/^(?=.*messages.*json\b(?!\.))(?=.*journals)/);
  await box.ok('broker', 'stop');
  expect(await box.json('ls')).toMatchObject([{ id: agent.id, status: 'gone', held: 1 }]);
  expect(await box.ok('read', 'a', '--lines', '100')).toContain('early');
});

test('a broker of another protocol version is named', async () => {
  const box = new Sandbox();
  mkdirSync(box.home.runtime, { recursive: true });
  const future = createServer((_request, response) =>
    response.writeHead(200, { 'agents-protocol': '99' }).end('{}'),
  );
  await once(future.listen(box.home.socket), 'listening');
  onTestFinished(() => void future.close());
  const { code, stderr } = await box.run(['ls']);
  expect(code).toBe(1);
  expect(stderr.split('\n')[0]).toMatch(/protocol version 99/);
});

test.each(['/dev/null/home', '/proc/home'])('%s as the home is one clear error', async (home) => {
  const { code, stderr } = await new Sandbox().run(['ls'], { env: { AGENTS_HOME: home } });
  expect(code).toBe(1);
  expect(stderr).toMatch(/^agents: the broker cannot start: E[A-Z]+: .*\nSet AGENTS_HOME .*\n$/);
});
