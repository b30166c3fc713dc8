import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ended } from '../support/processes';
import { Sandbox } from '../support/sandbox';

const PREFIX = '\x1d';

async function openDemo(options = {}) {
  const box = new Sandbox();
  const TMPDIR = join(box.dir, 'tmp');
  mkdirSync(TMPDIR);
  const terminal = box.terminal(['demo'], { cols: 80, rows: 24, env: { TMPDIR }, ...options });
  await terminal.waitFor((text) => text.match(/PRETEND AGENT/g)?.length === 4);
  const env = { AGENTS_HOME: join(TMPDIR, readdirSync(TMPDIR)[0]) };
  const json = async (...args) => JSON.parse((await box.run([...args, '--json'], { env })).stdout);
  const pids = [await json('broker', 'status'), ...(await json('ls'))].map(({ pid }) => pid);
  return { box, terminal, TMPDIR, json, pids };
}

test('the demo holds a message behind a draft, delivers it, and jumps to an agent in need', async () => {
  const { box, terminal, TMPDIR, json, pids } = await openDemo();
  await terminal.waitFor('1/3');
  terminal.type('add a discount');
  await terminal.waitFor(/1 api .* 1 held/);
  await terminal.waitFor('A message is waiting');
  terminal.type(' code');
  await terminal.waitFor('> add a discount code ');
  expect(await json('inbox', 'api')).toMatchObject([{ state: 'held' }]);

  terminal.type('\r');
  await terminal.waitFor('[from tests] An empty cart');
  await terminal.waitFor('3/3');
  terminal.type(`${PREFIX}a`);
  await terminal.waitFor('┏━ 4 deploy');
  terminal.type('1');
  await terminal.waitFor('Shipped');
  await terminal.waitFor('That was the tour');
  await terminal.waitFor('Fixed');
  terminal.type(`${PREFIX}q`);
  await terminal.waitFor(/login +mobile[^]*Run npm install passkeys\?[^]*1 +Yes/);
  terminal.type(`${PREFIX}w`);
  await terminal.waitFor(/handbook[^]*links +✗ failed .* API error 429[^]*mobile[^]*shop/);
  expect((await json('diff', 'api')).files).toMatchObject([{ path: 'cart.js', added: 1 }]);

  terminal.type(`${PREFIX}d`);
  expect(await terminal.exited).toBe(0);
  expect(terminal.text()).toContain('The demo is over');
  expect(readdirSync(TMPDIR)).toEqual([]);
  expect(readdirSync(box.env.HOME)).toEqual([]);
  expect(existsSync(box.env.AGENTS_HOME)).toBe(false);
  await Promise.all(pids.map(ended));
});

test.each(['SIGHUP', 'SIGKILL'])('a demo that ends by %s leaves nothing either', async (signal) => {
  const { terminal, TMPDIR, pids } = await openDemo();
  terminal.pty.kill(signal);
  await Promise.all(pids.map(ended));
  await expect.poll(() => readdirSync(TMPDIR)).toEqual([]);
});

test('the demo says why it cannot start', async () => {
  const box = new Sandbox();
  const piped = await box.run(['demo']);
  expect([piped.code, piped.stderr]).toEqual([1, expect.stringContaining('needs a terminal')]);
  const terminal = box.terminal(['demo'], { env: { TMPDIR: join(box.dir, 'missing') } });
  expect(await terminal.exited).toBe(1);
  expect(terminal.text()).toMatch(/the demo cannot start: ENOENT.*missing/);
});
