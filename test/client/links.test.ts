import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MAX_PASTE_BYTES, MIB } from '../../src/protocol/limits';
import { clientOf, drive, view } from '../support/clients';
import { CuttingProxy } from '../support/cutting-proxy';
import { Sandbox } from '../support/sandbox';

const live = (link) => expect.poll(() => link.state.phase).toBe('live');

test('a half-open input socket is noticed with nobody typing, and reopened', async () => {
  const box = new Sandbox();
  const agent = await box.spawn('a', ['cat']);
  const proxy = await CuttingProxy.before(box.home.socket);
  const { link, notices } = drive(box, agent);
  await live(link);
  proxy.freeze('/input');
  await expect.poll(() => notices).toEqual(['lost', 'restored']);
  link.write('back');
  await box.shows('a', 'back');
});

test('a replacement under the same name gets no keys, with the socket cut or open', async () => {
  const box = new Sandbox();
  const agent = await box.spawn('a', ['cat']);
  const proxy = await CuttingProxy.before(box.home.socket);
  const cut = drive(box, agent);
  await live(cut.link);
  proxy.cut('/input');
  await box.ok('rm', 'a');
  const replacement = await box.spawn('a', ['cat']);
  proxy.restore();
  await expect.poll(() => cut.notices).toEqual(['lost', expect.stringMatching(/refused|failed/)]);

  const open = drive(box, replacement);
  await live(open.link);
  await box.ok('rm', 'a');
  await box.spawn('a', ['cat']);
  await expect.poll(() => open.notices).toEqual(['refused']);
  expect([cut.link.write('x'), open.link.write('x')]).toEqual([false, false]);
});

test('a program that stops reading is backpressure: said once, and every byte arrives once', async () => {
  const box = new Sandbox();
  const script = `mkfifo go; stty raw -echo; echo ready; read x < go; head -c ${MAX_PASTE_BYTES + 3} > got; echo finished`;
  const agent = await box.spawn('a', ['sh', '-c', script]);
  await box.shows('a', 'ready');
  const { link, notices } = drive(box, agent);
  const paste = Buffer.alloc(MAX_PASTE_BYTES, 'pâte\x1d');
  link.write(paste);
  await expect.poll(() => notices).toEqual(['backpressure']);
  for (const key of 'abc') link.write(key);
  link.write(Buffer.alloc(2 * MIB));
  await expect.poll(() => notices).toEqual(['backpressure', 'dropped']);

  writeFileSync(join(box.env.HOME, 'go'), '\n');
  await box.shows('a', 'finished');
  const digest = (bytes) => createHash('sha1').update(bytes).digest('hex');
  expect(digest(readFileSync(join(box.env.HOME, 'got')))).toBe(
    digest(Buffer.concat([paste, Buffer.from('abc')])),
  );
  expect(notices.slice(0, 3)).toEqual(['backpressure', 'dropped', 'drained']);
  expect(notices).not.toContain('lost');
});

test('keys for an agent that has exited are reported once, and a resize does nothing', async () => {
  const box = new Sandbox();
  const agent = await box.spawn('a', ['true']);
  await expect.poll(() => box.agent('a')).toMatchObject({ status: 'exited' });
  const { link, notices } = drive(box, agent);
  link.setSize({ cols: 40, rows: 10 });
  for (const key of 'abc') link.write(key);
  await expect.poll(() => notices).toContain('dropped');
  const { cols } = await clientOf(box).call('history', { agent: { name: 'a' }, from: 0, count: 0 });
  expect([cols, notices]).toEqual([80, ['dropped']]);
});

test('the client that typed last sets the size, and hands it back when it leaves', async () => {
  const box = new Sandbox();
  const agent = await box.spawn('a', ['cat']);
  const { screen } = view(box, agent);
  const cols = () => expect.poll(() => screen.size.cols);
  const wide = drive(box, agent).link;
  wide.setSize({ cols: 128, rows: 30 });
  await cols().toBe(128);
  const narrow = drive(box, agent).link;
  narrow.setSize({ cols: 36, rows: 30 });
  narrow.write('\x1b[I');
  await box.shows('a', '[I');
  expect(screen.size.cols).toBe(128);
  narrow.write('x');
  await cols().toBe(36);
  await narrow.close();
  await cols().toBe(128);
});

test('output recovers from cuts in a flood, with nothing missing or doubled', async () => {
  const box = new Sandbox();
  const flood =
    'i=0; until [ -e stop ]; do i=$((i+1)); printf "\\033[3%dm日本 %d " $((i%8)) $i; done; echo end; cat';
  const agent = await box.spawn('a', ['bash', '-c', flood]);
  const proxy = await CuttingProxy.before(box.home.socket);
  const viewer = view(box, agent);
  for (let cuts = 1; cuts <= 4; cuts++) {
    const seen = viewer.bytes;
    await expect.poll(() => viewer.bytes).toBeGreaterThan(seen + 10_000);
    proxy.cut('/output');
    proxy.restore();
  }
  writeFileSync(join(box.env.HOME, 'stop'), '');
  await expect.poll(viewer.text).toMatch(/e\n?n\n?d$/);
  expect(viewer.text()).toBe((await box.ok('read', 'a')).trimEnd());
});

test('a viewer that has stalled does not slow the agent', async () => {
  const box = new Sandbox();
  const agent = await box.spawn('a', ['sh', '-c', 'read x; seq 500000; echo end']);
  const proxy = await CuttingProxy.before(box.home.socket);
  await live(view(box, agent).link);
  proxy.freeze('/output');
  await box.ok('keys', 'a', 'Enter');
  await box.shows('a', '500000\nend');
});
