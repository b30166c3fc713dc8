import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox';
import { PREFIX, cellAt, keyLogger, openTui, paneShows, showsPanes } from './view';

test('the config applies when it is saved, and a mistake leaves the last good one in force', async () => {
  const box = new Sandbox();
  for (const name of ['a', 'b']) await box.spawn(name, keyLogger());
  const terminal = await openTui(box);
  await paneShows(terminal, 'a', 'ready');
  expect(terminal.xterm.modes.mouseTrackingMode).toBe('drag');

  const good = 'prefix = "C-a"\ntheme = "plain"\nmouse = false\n[keys]\nzoom = "o"\n';
  writeFileSync(box.home.configFile, good);
  await terminal.waitFor('Ctrl+a ? help');
  terminal.type(`${PREFIX}\x01o`);
  await showsPanes(terminal, '*a');
  await paneShows(terminal, 'a', 'ready ^]');
  expect(cellAt(terminal.xterm, 0, 0).isFgDefault()).toBe(true);
  expect(terminal.xterm.modes.mouseTrackingMode).toBe('none');

  writeFileSync(box.home.configFile, good.replace('zoom', 'zom'));
  await terminal.waitFor(/line 5.*zom.*did you mean "zoom"/);
  terminal.type('\x01o');
  await showsPanes(terminal, '*a b');
  writeFileSync(box.home.configFile, '');
  await terminal.waitFor((text) => text.includes('Ctrl+] ? help') && !text.includes('line 5'));
});
