import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox';
import { PREFIX, keyLogger, openTui, paneShows, showsPanes } from './view';

test('opening resumes the gone agents in their places, and one failure marks only its pane', async () => {
  const box = new Sandbox();
  const folder = join(box.dir, 'soon missing');
  mkdirSync(folder);
  await box.spawn('homeless', undefined, ['--cwd', folder]);
  await box.spawn('shell');
  await box.spawn('program', keyLogger());
  const first = await openTui(box, { cols: 240 });
  first.type(`${PREFIX}2${PREFIX}L${PREFIX}d`);
  await first.exited;
  await box.ok('broker', 'stop');
  rmSync(folder, { recursive: true });

  const terminal = await openTui(box, { cols: 240 });
  await showsPanes(terminal, 'homeless program *shell');
  await paneShows(terminal, 'homeless', 'not resumed', 'bottom');
  await paneShows(terminal, 'shell', 'resumed as a new shell', 'bottom');
  terminal.type('echo $((6 * 7))\r');
  await paneShows(terminal, 'shell', /^42$/m);

  const program = await paneShows(terminal, 'program', 'ready');
  expect(program.top).toContain('gone');
  terminal.type(`${PREFIX}2${PREFIX}r`);
  await paneShows(terminal, 'program', 'run again', 'bottom');
  terminal.type('typed');
  await paneShows(terminal, 'program', 'typed');
});

test('with auto_resume off they stay gone, and a resume from outside gets no keys', async () => {
  const box = new Sandbox();
  await box.spawn('a');
  await box.ok('broker', 'stop');
  writeFileSync(box.home.configFile, 'auto_resume = false\n');
  const terminal = await openTui(box);
  await paneShows(terminal, 'a', 'Ctrl+] r resumes it', 'bottom');
  expect(await box.agent('a')).toMatchObject({ status: 'gone' });

  await box.ok('resume', 'a');
  await paneShows(terminal, 'a', 'replaced', 'bottom');
  terminal.type(`stray${PREFIX}recho meant $((1 + 1))\r`);
  expect((await paneShows(terminal, 'a', 'meant 2')).text).not.toContain('stray');
});
