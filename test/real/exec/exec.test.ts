// `host add --exec`, through nsenter. Docker itself is not run.
import { execFileSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { expect, test } from 'vitest';
import { releasedBin } from '../../support/released';
import { AGENTS_BIN, Sandbox } from '../../support/sandbox';
import { openTui, paneShows } from '../../tui/view';
import { Container } from '../support/container';

async function refusal(laptop, ...args) {
  const { code, stderr } = await laptop.run(args);
  expect(code, stderr).toBe(1);
  return stderr;
}

test('a container with only Node is installed to, used, and reconnected to', async () => {
  const laptop = new Sandbox({ LAPTOP_SECRET: 'x' });
  const container = await Container.start(laptop);
  const add = (command) => refusal(laptop, 'host', 'add', 'dev', '--exec', command);
  expect(await add('no-such-docker exec -i dev')).toMatch(
    /no connection.*no-such-docker: not found/,
  );
  expect(await add('echo No such container >&2; false')).toMatch(
    /no connection.*No such container/,
  );
  expect(await add(container.command)).toMatch(/not installed there\n.*agents host install dev/);
  await laptop.ok('host', 'install', 'dev');
  expect(await laptop.json('host', 'ls')).toMatchObject([
    { name: 'dev', type: 'exec', state: 'connected' },
  ]);

  expect(await laptop.spawn('a@dev')).toMatchObject({ host: 'dev', cwd: container.home });
  await laptop.ok('send', 'a@dev', 'echo "[$LAPTOP_SECRET]" $((6 * 7)) | tee made', '--wait');
  expect(container.sh('cat ~/made')).toBe('[] 42\n');

  const tui = await openTui(laptop);
  await paneShows(tui, 'a@dev', '[] 42');
  const [bridge] = /\d+(?= .*agents.js bridge)/.exec(container.sh('ps -eo pid,args'));
  container.sh(`kill -KILL ${bridge}`);
  await paneShows(tui, 'a@dev', 'unreachable', 'top');
  await paneShows(tui, 'a@dev', /idle|done/, 'top');
  await laptop.ok('send', 'a@dev', 'echo $((7 * 7))');
  await paneShows(tui, 'a@dev', '49');

  await container.stop();
  await paneShows(tui, 'a@dev', 'unreachable', 'top');
  expect(await laptop.json('ls')).toMatchObject([{ name: 'a', status: 'unreachable' }]);
});

test('on musl the install names the cure, and installs nothing until that is followed', async () => {
  const laptop = new Sandbox();
  const container = await Container.start(laptop);
  // No musl build of Node is at hand. This one is made to describe itself as such a build does.
  container.sh('cat > ~/musl.cjs', 'process.report.getReport = () => ({ header: {} });');
  const command = `${container.command} env NODE_OPTIONS=--require=/mnt/musl.cjs`;
  await refusal(laptop, 'host', 'add', 'dev', '--exec', command);
  expect(await refusal(laptop, 'host', 'install', 'dev')).toMatch(
    /musl.*\n.*npm install --prefix ~\/.local\/share\/agents node-pty@1/,
  );
  expect(container.sh('ls ~/.local/share/agents')).toBe('');
  expect(await laptop.json('host', 'ls')).toEqual([]);

  const modules = realpathSync(new URL('../../../node_modules', import.meta.url));
  const nodePty = execFileSync('tar', ['-c', '--exclude=win32-*', '-C', modules, 'node-pty'], {
    maxBuffer: 1e8,
  });
  container.sh('cd ~/.local/share/agents; mkdir node_modules; tar -xo -C node_modules', nodePty);
  await laptop.ok('host', 'install', 'dev');
  await laptop.spawn('a@dev', ['echo', 'fine']);
  await laptop.shows('a@dev', 'fine');
});

test('a released client goes on working beside an exec host, and a released broker says what it lacks', async () => {
  const [laptop, box] = [new Sandbox(), new Sandbox()];
  const add = [
    'host',
    'add',
    'dev',
    '--exec',
    `env AGENTS_HOME=${box.env.AGENTS_HOME}`,
    '--remote-command',
    AGENTS_BIN,
  ];
  laptop.bin = releasedBin();
  await laptop.ok('ls');
  laptop.bin = AGENTS_BIN;
  expect(await refusal(laptop, ...add)).toContain('too old to offer "--exec"');
  await laptop.ok('broker', 'stop');

  await laptop.ok(...add);
  await laptop.spawn('mine');
  laptop.bin = releasedBin();
  expect(await laptop.run(['ls'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('mine'),
    stderr: '',
  });
  expect(await laptop.json('host', 'ls')).toEqual([]);
});
