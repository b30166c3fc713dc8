import {
  copyFileSync,
  cpSync,
  linkSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clientOf } from '../../support/clients';
import { isRunningPid, killBroker } from '../../support/processes';
import { releasedBin } from '../../support/released';
import { AGENTS_BIN, Sandbox } from '../../support/sandbox';

const CHECKOUT = join(AGENTS_BIN, '../..');

/** Puts a copy of this build in the sandbox, in place of any earlier one, with its broker changed. */
function install(box, change = (code) => code) {
  const folder = join(box.dir, 'package');
  rmSync(folder, { recursive: true, force: true });
  for (const name of ['package.json', 'bin/agents.js', 'dist'])
    cpSync(join(CHECKOUT, name), join(folder, name), { recursive: true });
  symlinkSync(join(CHECKOUT, 'node_modules'), join(folder, 'node_modules'));
  const entry = join(folder, 'dist/broker.js');
  writeFileSync(entry, change(readFileSync(entry, 'utf8')));
  box.bin = join(folder, 'bin/agents.js');
  return folder;
}

const { version } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
const older = (code) => code.replaceAll(version, '0.0.9');

test('a restart moves to the installed build, and a build that cannot start leaves the old one', async () => {
  const box = new Sandbox();
  install(box, older);
  const { pid, instance } = await box.spawn('a');
  const first = await box.json('broker', 'status');
  expect((await box.run(['ls'])).stderr).toContain(
    'older than this command; "agents broker restart"',
  );

  install(box, (code) => `throw new Error('it is broken');${code}`);
  const refused = await box.run(['broker', 'restart']);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('it is broken') });
  expect(isRunningPid(first.pid)).toBe(true);
  // A crash is no occasion for an upgrade.
  expect(await killBroker(box)).toMatchObject({ version: '0.0.9', warnings: [] });

  install(box, (code) => `if (!process.argv[2]) process.exit(3);${code}`);
  const late = await box.run(['broker', 'restart']);
  expect(late).toMatchObject({ code: 1, stderr: expect.stringMatching(/old one carries on.* 3/) });
  expect(await box.json('broker', 'status')).toMatchObject({ version: '0.0.9' });

  install(box);
  expect(await box.json('broker', 'restart')).toMatchObject({ version, warnings: [] });
  expect(await box.run(['ls'])).toMatchObject({ stderr: '' });
  expect(await box.agent('a')).toMatchObject({ pid, instance });
});

test('the agents outlast a crash after the package and Node have both been removed', async () => {
  const box = new Sandbox();
  const folder = install(box);
  const node = join(box.dir, 'node/bin/node');
  mkdirSync(join(node, '..'), { recursive: true });
  // Some builds of Node are mostly a library, which they find relative to the program.
  symlinkSync(join(process.execPath, '../../lib'), join(node, '../../lib'));
  try {
    linkSync(process.execPath, node);
  } catch {
    // It is on another disk, or belongs to somebody else.
    copyFileSync(process.execPath, node);
  }
  execFileSync(node, [box.bin, 'spawn', 'a', '--', 'cat'], { env: box.env, stdio: 'pipe' });
  box.bin = AGENTS_BIN;
  const broker = clientOf(box);
  const [{ pid, instance }] = await broker.call('list', {});
  for (const path of [folder, node]) rmSync(path, { recursive: true });

  await killBroker(box);
  await broker.call('spawn', { name: 'b', command: ['cat'] });
  await killBroker(box);
  expect(await broker.call('list', {})).toMatchObject([
    { pid, instance },
    { pid: expect.any(Number) },
  ]);
});

test('a broker of the first release is replaced only when the person agrees, and its agents are resumed', async () => {
  const box = new Sandbox();
  box.bin = releasedBin();
  const agent = await box.spawn('shell');
  const { pid } = await box.json('broker', 'status');
  box.bin = AGENTS_BIN;

  const unasked = await box.run(['broker', 'restart', '--json']);
  expect(unasked.stderr).toMatch(/ends .*: shell\n[^]*warning: the broker was left running/);
  expect(JSON.parse(unasked.stdout)).toMatchObject({ pid });

  const terminal = box.terminal(['broker', 'restart']);
  await terminal.waitFor('replace it? [y/N]');
  expect(isRunningPid(agent.pid)).toBe(true);
  terminal.type('y\r');
  expect(await terminal.exited).toBe(0);
  expect(terminal.text()).toContain('shell: resumed');
  const resumed = await box.agent('shell');
  expect(resumed).toMatchObject({ id: agent.id, pid: expect.any(Number) });

  // A command of that release that comes in the gap starts no second broker.
  process.kill((await clientOf(box).call('status', {})).pid, 'SIGKILL');
  box.bin = releasedBin();
  await expect
    .poll(async () => (await box.run(['ls', '--json'])).stdout)
    .toContain(resumed.instance);
  expect(await box.agent('shell')).toMatchObject({ pid: resumed.pid, survivor: false });
});
