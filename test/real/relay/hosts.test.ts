import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { crashBroker } from '../../support/processes';
import { BASH } from '../../support/sandbox';
import { openTui, paneShows, PREFIX, showsPanes } from '../../tui/view';
import { startRelay, withRelay } from './relay';

async function refuses(box, args, cause, options = {}) {
  const { code, stdout, stderr } = await box.run(args, options);
  expect({ code, stdout }, stderr).toEqual({ code: 1, stdout: '' });
  expect(stderr.split('\n')[0]).toMatch(cause);
  return stderr;
}

test('a host is added by its state folder, its project or its URL, and the key shows nowhere', async () => {
  const { box, relay } = await startRelay();
  await relay.spawn('a');
  const withKey = (key) => ({ env: { RELAY_BROKER_API_KEY: key } });
  const add = (name, target) => ['host', 'add', name, '--relay', target];
  const said = [
    await refuses(box, add('bad', relay.url), /does not accept the key/, withKey('br_wrong')),
  ];
  for (const [args, options] of [
    [add('state', relay.state), withKey('br_wrong')],
    [add('project', '.'), { cwd: box.project }],
    [add('url', relay.url), withKey(relay.key)],
  ]) {
    expect(await box.run(args, options)).toMatchObject({ code: 0, stderr: '' });
  }
  await crashBroker(box);

  const hosts = ['state', 'project', 'url'];
  expect(await box.json('host', 'ls')).toMatchObject(
    hosts.map((name) => ({ name, type: 'relay', state: 'connected' })),
  );
  expect(await box.json('ls')).toMatchObject(
    hosts.map((host) => ({ name: 'a', host, kind: 'shell' })),
  );
  said.push(await box.ok('host', 'ls', '--json'), await box.ok('ls', '--json'));
  said.push(
    (await box.run(['doctor'], { env: { PATH: '/usr/bin:/bin' } })).stdout,
    readFileSync(box.home.log, 'utf8'),
  );
  expect(said.join()).not.toMatch(new RegExp(`${relay.key}|br_wrong`));

  for (const host of hosts) await box.ok('host', 'rm', host);
  expect(await box.json('ls')).toEqual([]);
  expect(await relay.workers()).toHaveLength(1);
});

test('the verbs work on a worker, and what Relay cannot do is refused', async () => {
  const { box, relay } = await withRelay();
  const agent = await box.spawn('a@r', BASH, ['--size', '100x30', '--cwd', box.dir]);
  expect(agent).toMatchObject({ name: 'a', host: 'r', kind: 'shell', cwd: box.dir });
  await box.ok('send', 'a@r', 'pwd; stty size');
  expect(await box.json('wait', 'a@r')).toMatchObject({ outcome: 'quiet' });
  await box.shows('a@r', `${box.dir}\n30 100`);

  await refuses(box, ['spawn', 'a@r', '--', 'bash'], /already taken/);
  await refuses(box, ['spawn', 'b@r', '--', 'no-such-program'], /the Relay broker r says: \w/);
  await refuses(
    box,
    ['spawn', 'b@r', '--env', 'A=1', '--', 'bash'],
    /cannot be started with --env/,
  );
  await refuses(box, ['spawn', 'b@r', '--worktree', '--', 'bash'], /worktree/);
  await refuses(box, ['rename', 'a@r', 'b'], /cannot rename/);
  await refuses(box, ['resume', 'a@r'], /cannot resume/);
  await refuses(box, ['diff', 'a@r'], /Relay worker/);
  await refuses(box, ['kill', 'b@r'], /no agent named b@r/);

  await box.ok('kill', 'a@r');
  expect(await relay.workers()).toEqual([]);
  await box.spawn('a@r');
  const terminal = box.terminal(['attach', 'a@r']);
  await terminal.waitFor('$');
  terminal.type('exit\r');
  expect(await terminal.exited).toBe(0);
  expect(terminal.text()).toContain('a@r exited');
  await expect.poll(() => box.json('ls')).toEqual([]);
});

test('a name that we would not allow is usable, and a headless worker has no terminal', async () => {
  const odd = 'my worker/é@x?#%';
  const { box, relay } = await withRelay({ [odd]: BASH });
  await relay.spawn('h', ['claude'], { transport: 'headless' });
  expect(await box.json('ls')).toMatchObject([
    { name: odd, host: 'r' },
    { name: 'h', notice: 'headless: it has no terminal' },
  ]);
  await box.ok('send', `${odd}@r`, 'echo $((6 * 7))');
  await box.shows(`${odd}@r`, '42');
  await box.ok('kill', `${odd}@r`);

  for (const [verb, ...rest] of [['read'], ['keys', 'x'], ['send', 'x'], ['wait']])
    await refuses(box, [verb, 'h@r', ...rest], /h@r is headless: it has no terminal/);
  await (await openTui(box)).waitFor('no terminal');
  await box.ok('kill', 'h@r');
  expect(await relay.workers()).toEqual([]);
});

test('the size is taken only to drive, is released on detach, and is left to another owner', async () => {
  const { box, relay } = await withRelay({ a: BASH });
  const rival = (body) => relay.resize('a', { session_id: 'rival', ...body });
  await box.terminal(['attach', 'a@r', '--view'], { cols: 70, rows: 20 }).waitFor('$');
  await box.ok('keys', 'a@r', 'Enter');
  expect(await relay.size('a')).toEqual({ cols: 80, rows: 24 });

  const terminal = box.terminal(['attach', 'a@r'], { cols: 100, rows: 30 });
  await expect.poll(() => relay.size('a')).toEqual({ cols: 100, rows: 30 });
  const wide = { cols: 150, rows: 45 };
  expect(await rival(wide)).toMatchObject({ applied: false, reason: 'not_resize_owner' });
  terminal.type(`${PREFIX}d`);
  await expect.poll(() => rival(wide)).toMatchObject({ applied: true });

  const tui = await openTui(box);
  await tui.waitFor('keeps the size at 150x45');
  tui.type("seq 60; printf '%0140d|\\n' 0\r");
  const { cols, rows } = await paneShows(tui, 'a@r', /^60\n0+\n\$$/m);
  expect(await relay.size('a')).toEqual(wide);

  await rival({ release: true });
  await expect.poll(() => (tui.type(' '), relay.size('a'))).toEqual({ cols, rows });
  await crashBroker(box);
  await tui.exited;
  await box.ok('broker', 'start');
  await expect.poll(() => rival(wide)).toMatchObject({ applied: true });
});

test('an rm that fails while Relay is down keeps the held messages', async () => {
  const { box, relay } = await startRelay();
  await relay.spawn('a', ['sleep', '600']);
  await box.ok('host', 'add', 'r', '--relay', box.project);
  expect((await box.run(['send', 'a@r', 'later'])).code).toBe(3);
  await relay.stop('SIGKILL');
  await refuses(box, ['rm', 'a@r'], /Relay broker/);
  expect(await box.json('inbox')).toMatchObject([{ state: 'held', text: 'later' }]);
});

test.each(['SIGTERM', 'SIGKILL'])(
  'a restart of the Relay broker after %s is survived',
  async (signal) => {
    const { box, relay } = await startRelay();
    await box.spawn('mine');
    await relay.spawn('a');
    await box.ok('host', 'add', 'r', '--relay', box.project);
    const tui = await openTui(box, { cols: 200 });
    await paneShows(tui, 'a@r', '$');
    const { key } = relay;

    await relay.stop(signal);
    await paneShows(tui, 'a@r', 'unreachable', 'top');
    expect(await box.json('host', 'ls')).toMatchObject([{ state: 'unreachable' }]);
    for (const name of ['a@r', 'b@r']) await refuses(box, ['read', name], /Relay broker/);

    await relay.start();
    expect(relay.key).not.toBe(key);
    await relay.spawn('b');
    await showsPanes(tui, '*mine b@r');
    tui.type(`${PREFIX}2echo $((6 * 7))\r`);
    await paneShows(tui, 'b@r', '42');
    expect(await box.json('host', 'ls')).toMatchObject([{ state: 'connected' }]);
  },
);
