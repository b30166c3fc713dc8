import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { readScreen } from '../../../src/client/read-screen';
import { postMessage, sendTo } from '../../../src/client/send-message';
import { isBrokerComing, readOwner } from '../../../src/config/owner';
import { isStopped, processesWith } from '../../../src/system/process-identity';
import { clientOf, view } from '../../support/clients';
import { addBox } from '../../support/local-box';
import { crashBroker, ended, isRunningPid, killBroker } from '../../support/processes';
import { filesOf } from '../../support/resources';
import { BASH, Sandbox } from '../../support/sandbox';
import { keyLogger, openTui, paneShows, PREFIX } from '../../tui/view';

const REPORTER = fileURLToPath(new URL('../../support/reporter.js', import.meta.url));

/** A running broker, and short ways to its agents that cost no process. */
async function start(config = '', env = {}) {
  const box = new Sandbox();
  mkdirSync(box.home.state);
  writeFileSync(box.home.configFile, config);
  expect((await box.run(['broker', 'start'], { env })).code).toBe(0);
  const broker = clientOf(box);
  const at = (name) => ({ broker, agent: { name } });
  const get = (name) => broker.call('get', { agent: { name } });
  const read = (name) => readScreen(at(name), { lines: 20_000 });
  return {
    ...{ box, broker, at, get, read },
    spawn: (name, command = BASH) =>
      broker.call('spawn', { name, command, cwd: box.env.HOME, callerEnv: box.env }),
    type: (name, text) => broker.call('keys', { agent: { name }, keys: [], literal: text }),
    shows: (name, text) => expect.poll(() => read(name)).toMatch(text),
    reaches: (name, fields) => expect.poll(() => get(name)).toMatchObject(fields),
    stored: () =>
      filesOf(box)
        .filter((file) => !file.includes('/run/'))
        .map((file) => readFileSync(file, 'latin1'))
        .join(),
    left: () => processesWith(`AGENTS_HOME=${box.home.state}`),
  };
}

test('through a kill and a restart, agents keep their process, screen, modes, draft, queue and exit code', async () => {
  const { box, at, get, read, spawn, type, shows, reaches, left } = await start();
  await spawn('shell');
  const modes = await spawn('modes', keyLogger('\x1b[?1049h\x1b[?1003h\x1b[?1006h\x1b[?1h\x1b[c'));
  const early = await spawn('early', [
    'sh',
    '-c',
    'until [ -e end ]; do sleep 0.05; done; echo last words; exit 7',
  ]);
  await spawn('late', ['sh', '-c', 'read x; exit 9']);
  await sendTo(at('shell'), 'seq 9000', { wait: true });
  await type('shell', 'echo cost in $ ');
  await reaches('shell', { composer: 'draft' });
  await postMessage(at('shell'), 'echo queued');
  await shows('modes', '^[[?');
  const facts = async (name) => {
    const { pid, instance, kind, composer, held } = await get(name);
    return { pid, instance, kind, composer, held, text: await read(name) };
  };
  const before = [await facts('shell'), await facts('modes')];

  // One ends while there is no broker to see it, and a new one comes with nobody asking.
  const { broker: first, keeper } = readOwner(box.home);
  process.kill(keeper.pid, 'SIGSTOP');
  process.kill(first.pid, 'SIGKILL');
  writeFileSync(join(box.env.HOME, 'end'), '');
  await ended(early.pid);
  process.kill(keeper.pid, 'SIGCONT');
  await expect.poll(() => readOwner(box.home).broker?.pid ?? first.pid).not.toBe(first.pid);
  await reaches('early', { status: 'exited', exitCode: 7 });
  expect(await read('early')).toContain('last words');

  const second = await box.json('broker', 'status');
  expect([await facts('shell'), await facts('modes')]).toEqual(before);
  const third = await box.json('broker', 'restart');
  expect(third).toMatchObject({ version: second.version, socket: box.home.socket });
  expect(isRunningPid(second.pid)).toBe(false);
  const { screen } = view(box, modes);
  await expect
    .poll(() => screen.modes)
    .toMatchObject({
      alternate: true,
      mouseTracking: 'any',
      mouseEncoding: 'sgr',
      applicationCursor: true,
    });
  expect(await box.ok('explain', 'shell')).toContain('draft');
  expect([await facts('shell'), await facts('modes')]).toEqual(before);

  await type('shell', '\r');
  await shows('shell', /^cost in \$\n\$ echo queued\nqueued$/m);
  await type('late', '\r');
  await reaches('late', { status: 'exited', exitCode: 9 });
  await box.ok('broker', 'stop');
  await expect.poll(left).toEqual([]);
});

test('a restart loses no byte of a flood', async () => {
  const { box, read, spawn, shows } = await start('scrollback = 100000');
  const count =
    'i=0; until [ -e stop ] || [ $i -ge 15000 ]; do seq $((i + 1)) $((i += 20)); sleep 0.01; done; echo end; cat';
  await spawn('flood', ['sh', '-c', count]);
  await box.ok('broker', 'restart');
  await box.ok('broker', 'restart');
  writeFileSync(join(box.env.HOME, 'stop'), '');
  await shows('flood', 'end');
  const lines = (await read('flood')).trim().split('\n').slice(0, -1);
  expect(lines).toEqual(lines.map((_, n) => String(n + 1)));
});

test('a `send --wait` and a `wait` get their answer from a later broker', async () => {
  const { box, spawn, reaches } = await start(
    '[kinds.caps]\ncommand = "reporter"\nprompt = "^ask> "',
  );
  await spawn('a', ['node', REPORTER]);
  const sent = box.run(['send', 'a', 'slow one', '--wait']);
  await reaches('a', { status: 'working', turns: 1 });
  const waited = box.run(['wait', 'a', '--json']);
  await killBroker(box);
  await box.ok('broker', 'restart');
  await reaches('a', { status: 'working' });
  writeFileSync(join(box.env.HOME, 'go'), '');
  expect(await sent).toEqual({ code: 0, stdout: 'SLOW ONE\n', stderr: '' });
  expect(JSON.parse((await waited).stdout)).toMatchObject({ outcome: 'done', answer: 'SLOW ONE' });
});

test('an open TUI carries on, here and on a box, and says once that keys were lost', async () => {
  const { box, spawn } = await start();
  const far = await addBox(box, 'box');
  await spawn('near', keyLogger());
  await far.spawn('far', keyLogger());
  const terminal = await openTui(box, { cols: 200 });
  for (const [machine, name, number] of [
    [box, 'near', 1],
    [far, 'far@box', 2],
  ]) {
    await paneShows(terminal, name, 'ready');
    terminal.type(`${PREFIX}${number}before`);
    await paneShows(terminal, name, 'ready before');
    const { broker, keeper } = readOwner(machine.home);
    // The keeper is held up, so that the gap is long enough to type in.
    process.kill(keeper.pid, 'SIGSTOP');
    process.kill(broker.pid, 'SIGKILL');
    await paneShows(terminal, name, /input lost|reconnecting|not running/, 'bottom');
    terminal.type('dropped');
    await paneShows(terminal, name, 'unreachable', 'top');
    if (isRunningPid(keeper.pid)) process.kill(keeper.pid, 'SIGCONT');
    await paneShows(terminal, name, 'input restored', 'bottom');
    terminal.type(' after');
    await paneShows(terminal, name, 'ready before after');
  }
});

test('a keeper that is killed is replaced, and a broker that hangs is restarted', async () => {
  const { box, broker, get, spawn } = await start();
  const agent = await spawn('a');
  const { keeper } = await broker.call('status', {});
  process.kill(keeper, 'SIGKILL');
  await expect
    .poll(async () => (await broker.call('status', {})).keeper ?? keeper)
    .not.toBe(keeper);
  const { pid } = await killBroker(box);
  process.kill(pid, 'SIGSTOP');
  expect((await box.json('broker', 'restart')).pid).not.toBe(pid);
  expect(await get('a')).toMatchObject({ pid: agent.pid, instance: agent.instance });
});

test('an agent runs on when its journal is torn or ruined, or its record damaged', async () => {
  const { box, at, get, spawn, type, shows, reaches } = await start();
  const names = ['torn', 'ruined', 'damaged'];
  const agents = await Promise.all(names.map((name) => spawn(name)));
  for (const name of names) await reaches(name, { composer: 'empty' });
  await type('ruined', ': draft$ ');
  const savedScreen = join(box.home.state, `screens/${agents[1].id}.json`);
  await expect.poll(() => readFileSync(savedScreen, 'utf8')).toContain('draft$');
  const { pid } = readOwner(box.home).broker;
  process.kill(pid, 'SIGSTOP');
  await expect.poll(() => isStopped(pid)).toBe(true);
  const journal = ({ instance }) =>
    filesOf(box).filter((file) => file.includes(`journals/${instance}`));
  // An entry of 99 bytes of output, of which one was written.
  for (const file of journal(agents[0])) appendFileSync(file, 'c\0\0\0sum!\x04x');
  for (const file of journal(agents[1])) writeFileSync(file, 'agents1\n'.repeat(99));
  writeFileSync(join(box.home.state, `agents/${agents[2].id}.json`), '{');
  process.kill(pid, 'SIGKILL');
  await ended(pid);

  expect((await get('ruined')).notice).toContain('output was lost');
  // Its saved screen does not show where the prompt ends.
  expect(await sendTo(at('ruined'), 'echo $((2 * 3))')).toMatchObject({ state: 'held' });
  await type('ruined', '\r');
  await shows('ruined', /^6/m);
  for (const { name, pid, instance } of agents) {
    expect(await get(name)).toMatchObject({ pid, instance });
    await sendTo(at(name), 'echo $((6 * 7))', { timeoutMs: 20_000 });
    // Asked to redraw what was lost, bash may draw the command again, where its output then goes.
    await shows(name, /^42/m);
  }
});

test('when no broker can start, the keeper holds the agents until a command finds one that can', async () => {
  const { box, spawn } = await start();
  const { pid, instance } = await spawn('a');
  const future = join(box.home.state, 'agents/future.json');
  writeFileSync(future, '{"version":2}');
  process.kill(readOwner(box.home).broker.pid, 'SIGKILL');
  const { code, stderr } = await box.run(['ls']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/newer version[^]*still running/)]);
  rmSync(future);
  expect(await box.json('ls')).toMatchObject([{ pid, instance }]);
});

test('brokers that each die just after their start are not started for ever, and a stop leaves nothing', async () => {
  // Once this has been armed, a broker dies as soon as it listens, or else before it has loaded.
  const fault = `import fs from 'node:fs'; import net from 'node:net';
    const isArmed = (name) => process.argv[1].endsWith('broker.js') && fs.existsSync(process.env.HOME + name);
    if (isArmed('/early')) process.exit(1);
    const { emit } = net.Server.prototype;
    if (isArmed('/late')) net.Server.prototype.emit = function (event, ...args) {
      if (event === 'listening') setImmediate(() => process.kill(process.pid, 'SIGKILL'));
      return emit.call(this, event, ...args);
    };`;
  const { box, spawn, left } = await start('', {
    NODE_OPTIONS: `--import=data:text/javascript;base64,${btoa(fault)}`,
  });
  const agent = await spawn('a');
  writeFileSync(join(box.env.HOME, 'late'), '');
  process.kill(readOwner(box.home).broker.pid, 'SIGKILL');
  await expect.poll(() => isBrokerComing(box.home), { timeout: 90_000 }).toBe(false);
  expect(readFileSync(box.home.log, 'utf8').match(/taking over 1 /g)).toHaveLength(8);
  expect(isRunningPid(agent.pid)).toBe(true);

  writeFileSync(join(box.env.HOME, 'early'), '');
  expect(await box.json('broker', 'stop')).toEqual({ stopped: true });
  await expect.poll(left).toEqual([]);
});

test('agents that a shutdown ends together with their parents are gone, not exited', async () => {
  const { box, spawn, reaches, left } = await start();
  await spawn('a', ['cat']);
  const { pid } = readOwner(box.home).broker;
  const parentsFirst = left().sort((a, b) => a - b);
  for (const each of parentsFirst) if (each !== pid) process.kill(each, 'SIGTERM');
  await reaches('a', { status: 'exited' });
  process.kill(pid, 'SIGTERM');
  await ended(pid);
  expect(await box.agent('a')).toMatchObject({ status: 'gone' });
});

test('after a reboot the scrollback is above the resumed program, and it goes with `rm`', async () => {
  const { box, at, read, spawn, type, shows, stored } = await start('scrollback = 500');
  await spawn('a');
  await sendTo(at('a'), 'seq -f row-%g. 2000', { wait: true });
  await sendTo(at('a'), 'read -sp "password: "');
  await shows('a', /^password:/m);
  await type('a', 'hunter2');
  await expect.poll(stored).not.toContain('row-1000.');
  await crashBroker(box);
  expect(stored()).not.toContain('hunter2');

  await box.ok('resume', 'a');
  await shows('a', /row-2000\.\n.*\npassword:\n\$\s*$/);
  expect((await read('a')).match(/row-\d/g).length).toBeGreaterThan(490);
  await box.ok('broker', 'stop');
  expect(await box.ok('read', 'a', '--lines', '400')).toContain('row-1700.');
  await box.ok('rm', 'a');
  expect(filesOf(box).filter((file) => file.includes('journals'))).toEqual([]);
});

test('with store_scrollback off, the scrollback outlasts a crash and is never in a file', async () => {
  const { box, read, spawn, shows, stored } = await start();
  await spawn('a', ['sh', '-c', 'printf "%s-row\\n" first; seq 100; cat']);
  await shows('a', '100');
  expect(stored()).toContain('first-row');
  writeFileSync(box.home.configFile, 'store_scrollback = false');
  await expect.poll(() => filesOf(box).join()).not.toContain('journals');
  await killBroker(box);
  expect(await read('a')).toContain('first-row');
  expect(stored()).not.toContain('first-row');
  await crashBroker(box);
  expect(await box.ok('read', 'a', '--lines', '400')).not.toContain('first-row');
});

test('a message whose outcome was not yet stored is still known to be delivered', async () => {
  const { box, broker, at, spawn } = await start();
  await spawn('a');
  const { id } = await sendTo(at('a'), 'echo once', { timeoutMs: 30_000 });
  const file = join(box.home.state, `messages/${id}.json`);
  writeFileSync(file, readFileSync(file, 'utf8').replace('"delivered"', '"delivering"'));
  await killBroker(box);
  expect(await broker.call('follow', { id, timeoutMs: 0 })).toMatchObject({ state: 'delivered' });
});
