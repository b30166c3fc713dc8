import { expect, test } from 'vitest';
import { CuttingProxy } from '../support/cutting-proxy';
import { Sandbox } from '../support/sandbox';
import { PREFIX, keyLogger, mouse, openTui, paneOf, paneShows, showsPanes } from './view';

async function behindProxy(names, command = keyLogger('\x1b[?1003h\x1b[?1006h')) {
  const box = new Sandbox();
  const agents = [];
  for (const name of names) agents.push(await box.spawn(name, command));
  return { box, agents, proxy: await CuttingProxy.before(box.home.socket) };
}

test('200 mouse reports in an outage give one message, and typing works afterwards', async () => {
  const { box, agents, proxy } = await behindProxy(['a', 'b']);
  const terminal = await openTui(box, { cols: 160 });
  terminal.type('before');
  await paneShows(terminal, 'a', 'ready before');

  proxy.cut(`/input?id=${agents[0].id}`);
  await paneShows(terminal, 'a', 'input lost', 'bottom');
  const told = terminal.output.length;
  for (let n = 0; n < 200; n++) terminal.type(mouse(35, 2 + (n % 50), 5));
  terminal.type(`dropped${PREFIX}2other${PREFIX}1`);
  await paneShows(terminal, 'b', 'ready other');
  expect(terminal.text().match(/input lost/g)).toHaveLength(1);
  expect(terminal.output.slice(told)).not.toContain('lost');

  proxy.restore();
  await paneShows(terminal, 'a', 'input restored', 'bottom');
  terminal.type(' after');
  await paneShows(terminal, 'a', 'ready before after');
});

test('output goes on from a new snapshot, with nothing missing or doubled', async () => {
  const { box, proxy } = await behindProxy(['a']);
  const terminal = await openTui(box);
  terminal.type('one');
  await paneShows(terminal, 'a', 'one');
  proxy.cut('/output');
  terminal.type(' two');
  await box.shows('a', 'two');
  proxy.restore();
  await paneShows(terminal, 'a', 'two');
  terminal.type(' three');
  expect((await paneShows(terminal, 'a', 'three')).text.trim()).toBe('ready one two three');
});

test('detach works in an outage, in one chunk with other keys', async () => {
  const { box, proxy } = await behindProxy(['a']);
  const terminal = await openTui(box);
  terminal.type('x');
  await paneShows(terminal, 'a', 'ready x');
  proxy.cut();
  await paneShows(terminal, 'a', 'unreachable', 'top');
  terminal.type(`lost\x1b[A${PREFIX}dlost`);
  expect(await terminal.exited).toBe(0);
  proxy.restore();
  expect(await box.ok('read', 'a')).not.toContain('lost');
});

test('when it gives up, attach exits 1 with one message, and tui waits for prefix r', async () => {
  const { box, proxy } = await behindProxy(['a']);
  const grid = await openTui(box);
  const bare = box.terminal(['attach', 'a']);
  await bare.waitFor('ready');
  for (const terminal of [grid, bare]) terminal.type('x');
  await paneShows(grid, 'a', 'ready xx');
  proxy.cut('/input');
  await bare.waitFor('input lost');

  expect(await bare.exited).toBe(1);
  expect(bare.text().match(/^agents: .*/gm)).toEqual([
    'agents: lost a: no connection after 5 tries',
  ]);
  await paneShows(grid, 'a', 'Ctrl+] r reattaches', 'bottom');
  proxy.restore();
  grid.type(`${PREFIX}ragain`);
  await paneShows(grid, 'a', 'ready xxagain');
});

test('a new process of the same name gets no key until prefix r', async () => {
  const box = new Sandbox();
  await box.spawn('a', keyLogger());
  const terminal = await openTui(box);
  await showsPanes(terminal, '*a');
  await box.ok('rm', 'a');
  await box.spawn('a', keyLogger('new '));
  await paneShows(terminal, 'a', 'new ready');
  expect(paneOf(terminal, 'a').bottom).toContain('replaced');
  terminal.type(`stray${PREFIX}rmeant`);
  await paneShows(terminal, 'a', 'new ready meant');
});

test('only the panes on the screen are subscribed', async () => {
  const { box, proxy } = await behindProxy(['a', 'b', 'c']);
  const terminal = await openTui(box);
  await expect.poll(() => proxy.matching('/output').length).toBe(3);
  terminal.type(`${PREFIX}z`);
  await expect.poll(() => proxy.matching('/output').length).toBe(1);
});

test('when the focused agent vanishes in mid-sentence, the rest does not reach its neighbour', async () => {
  const box = new Sandbox();
  for (const name of ['a', 'b']) await box.spawn(name, keyLogger());
  const terminal = await openTui(box);
  const typist = setInterval(() => terminal.type('x'), 20);
  await paneShows(terminal, 'a', 'xx');
  await box.ok('rm', 'a');
  await terminal.waitFor('keys are dropped until you pause').finally(() => clearInterval(typist));
  terminal.type(`${PREFIX}1meant`);
  await paneShows(terminal, 'b', 'ready meant');
});
