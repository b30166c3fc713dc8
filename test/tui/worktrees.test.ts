import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox';
import { PREFIX, cellAt, openTui, paneShows } from './view';

test('the dialog makes a worktree after asking about its set-up, and prefix g shows the changes', async () => {
  const box = new Sandbox();
  const cwd = join(box.dir, 'my répo');
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'notes é.txt'), 'old line\n');
  writeFileSync(join(cwd, 'agents.toml'), '[worktree]\nsetup = "echo prepared > made.txt"\n');
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const args of [
    ['init', '-b', 'main'],
    ['add', '.'],
    ['commit', '-m', 'Start'],
  ]) {
    execFileSync('git', [...identity, ...args], { cwd, env: box.env });
  }

  const terminal = await openTui(box, { cwd });
  terminal.type(`${PREFIX}cbash --norc\tfix\t\t\ty\techo new line > notes*; echo edited\r`);
  await terminal.waitFor(/Run the set-up\?[^]*echo prepared > made.txt/);
  terminal.type('y');
  await paneShows(terminal, 'fix', /^edited$/m);
  await paneShows(terminal, 'fix', (await box.agent('fix')).branch, 'bottom');

  terminal.type(`${PREFIX}g`);
  await terminal.waitFor(/2 files since main[^]*A made.txt \+1.*\n.*M notes é.txt \+1 -1/);
  terminal.type('nn');
  await terminal.waitFor(/notes é.txt \(2\/2\)[^]*-old line.*\n.*\+new line/);
  expect(terminal.text()).not.toContain('+prepared');
  const added = terminal.lines().findIndex((line) => line.includes('+new line'));
  expect(cellAt(terminal.xterm, 3, added).getFgColor()).toBe(2);
  terminal.type('q');
  await paneShows(terminal, 'fix', 'edited');
});
