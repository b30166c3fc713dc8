import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Fleet } from '../../src/client/fleet';
import { Sandbox } from '../support/sandbox';
import { PREFIX, keyLogger, openTui, paneShows, showsPanes } from './view';

test('the help lists the keys, and so does a pause after the prefix', async () => {
  const box = new Sandbox();
  await box.spawn('a', keyLogger());
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}?`);
  await terminal.waitFor(/1\.\.9 +focus by number/);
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
