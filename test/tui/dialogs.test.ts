import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fleet } from '../../src/client/fleet';
import { ACTIONS } from '../../src/tui/actions';
import { Sandbox } from '../support/sandbox';
import { PREFIX, keyLogger, openTui, paneShows, showsPanes } from './view';

test('the help lists the keys, and so does a pause after the prefix', async () => {
  const box = new Sandbox();
  await box.spawn('a', keyLogger());
  const terminal = await openTui(box, { cols: 80, rows: 24 });
  terminal.type(`${PREFIX}?`);
  await terminal.waitFor(/1\.\.9 +focus by number[^]*Esc close/);
  for (const { family, title } of Object.values(ACTIONS).flat())
    expect(terminal.text()).toContain(family ?? title);
  terminal.type('ignoredq');
  await terminal.waitFor((text) => !text.includes('focus by number'));
  terminal.type(PREFIX);
  await terminal.waitFor(/z +zoom/);
  terminal.type('ztyped');
  await terminal.waitFor('zoomed');
  await paneShows(terminal, 'a', 'ready typed');
});

test('the palette finds an action or an agent by scattered letters, and shows the key', async () => {
  const box = new Sandbox();
  for (const name of ['api', 'frontend']) await box.spawn(name, ['cat']);
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}:frtnd\r`);
  await showsPanes(terminal, 'api *frontend');
  terminal.type(`${PREFIX}:zom`);
  await terminal.waitFor(/› zoom +Ctrl\+\] z/);
  terminal.type('\r');
  await showsPanes(terminal, '*frontend');
  terminal.type(`${PREFIX}:rename\rweb\r`);
  await showsPanes(terminal, '*web');
});

test('the agent list scrolls through a hundred agents, and filters as one types', async () => {
  const box = new Sandbox();
  const terminal = await openTui(box, { cols: 100, rows: 20 });
  const { local } = await Fleet.open(box.home);
  for (let n = 0; n < 100; n++) await local.call('spawn', { name: `job-${n}`, command: ['cat'] });
  terminal.type(`${PREFIX}b${'\x1b[6~'.repeat(4)}`);
  await terminal.waitFor(/100\/100[^]*› job-40 +local +unknown +. \w+ +\d+[sm] +~/);
  terminal.type('b-77');
  await terminal.waitFor('1/100');
  terminal.type('\r');
  await terminal.waitFor(/┏━ \d job-77/);
});

test('the new agent dialog works with Enter alone, completes folders and shows errors', async () => {
  const box = new Sandbox();
  mkdirSync(join(box.env.HOME, 'my prøject'));
  await box.spawn('bash');
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}c\r`);
  await showsPanes(terminal, 'bash *bash-2');

  terminal.type(`${PREFIX}cnosuch\r`);
  await terminal.waitFor(/│ .*nosuch.*(not found|no such|PATH)/i);
  terminal.type(`\x15sh -c 'pwd; cat'\there\t~/my\t`);
  await terminal.waitFor('~/my prøject/');
  terminal.type('\r');
  await paneShows(terminal, 'here', '/my prøject');
  expect((await box.agent('here')).command).toEqual(['sh', '-c', 'pwd; cat']);
});

test('the agent list shows the held messages and the end of a long folder', async () => {
  const box = new Sandbox();
  const cwd = join(box.env.HOME, 'deep/'.repeat(20), 'shop');
  mkdirSync(cwd, { recursive: true });
  await box.spawn('a', ['cat'], ['--cwd', cwd]);
  await box.spawn('b');
  await box.run(['send', 'a', 'hello']);
  const terminal = await openTui(box, { cols: 80 });
  terminal.type(`${PREFIX}bheld`);
  await terminal.waitFor(
    /1\/2[^]*› a +local +unknown +. \w+ +\d+[sm] +1 held +…[\w/]*deep\/shop │/,
  );
});

test('a filter shows only the agents of one folder', async () => {
  const box = new Sandbox();
  mkdirSync(join(box.env.HOME, 'shop'));
  await box.spawn('a', ['cat']);
  await box.spawn('b', ['cat'], ['--cwd', 'shop']);
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}fshop\r`);
  await showsPanes(terminal, '*b');
  await terminal.waitFor('only ~/shop · 1 hidden');
  terminal.type(`${PREFIX}-`);
  await terminal.waitFor('Every pane is hidden');
  terminal.type('\r');
  await terminal.waitFor(/1 a .* 2 b /);
});
