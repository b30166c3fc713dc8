import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Checkout } from '../support/repository';
import { Sandbox } from '../support/sandbox';
import { PREFIX, openTui, paneShows, showsPanes } from './view';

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
  await terminal.waitFor(/2 files since main.*\n.*A made.txt +\+1.*\n.*M notes é.txt +\+1 -1/);
  terminal.type('n');
  await terminal.waitFor(/notes é.txt \(2\/2\)[^]*-old line.*\n.*\+new line/);
  expect(terminal.text()).not.toContain('+prepared');
  terminal.type('q');
  await paneShows(terminal, 'fix', 'edited');
});

test('an agent that is slow to start does not take the focus from someone who has moved on', async () => {
  const box = new Sandbox();
  const go = join(box.dir, 'go');
  const setup = `[worktree]\nsetup = "until [ -e ${go} ]; do sleep 0.05; done"\n`;
  const { path } = Checkout.create(box, { 'agents.toml': setup });
  await box.spawn('a', undefined, ['--cwd', path]);
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}ccat\tslow\t\t\ty\r`);
  await terminal.waitFor('Run the set-up?');
  terminal.type('y');
  await terminal.waitFor('making a worktree for slow');
  terminal.type('\x03echo one');
  await paneShows(terminal, 'a', 'echo one');
  writeFileSync(go, '');
  await terminal.waitFor('started slow');
  await showsPanes(terminal, '*a slow');
});

test('the diff summarises a binary file, marks a cut line, and is reloaded with r', async () => {
  const box = new Sandbox();
  const worktree = await Checkout.create(box).spawn('a');
  const terminal = await openTui(box, { cols: 60 });
  terminal.type(`${PREFIX}g`);
  await terminal.waitFor('nothing has changed since main');
  worktree.write({ 'a.txt': `${'wide '.repeat(14)}end\r\n`, 'b.bin': Buffer.from([0, 1, 2]) });
  terminal.type('r');
  await terminal.waitFor(/\+wide .*… │[^]*binary file, 3 bytes/);
  terminal.type('ll');
  await terminal.waitFor(/wide end +│/);
});

test('escape sequences in a folder, a message, a file and its name are drawn as text', async () => {
  const box = new Sandbox();
  const trap = '\x1b]0;hijack\x07\x1b[2J\x9b5m';
  const checkout = Checkout.create(box, { [`in${trap}side/a.txt`]: 'one\n' });
  checkout.write({ [`in${trap}side/fi${trap}le`]: `hid\x1b[8mden\n` });
  await box.spawn('a', ['cat'], ['--cwd', join(checkout.path, `in${trap}side`)]);
  await box.run(['send', 'a', `mes${trap}sage`]);
  const terminal = await openTui(box);
  for (const [key, shown] of Object.entries({
    b: /in.*side/,
    f: /folder.*in.*side/,
    i: /mes.*sage/,
    g: /fi.*le[^]*hid<1b>\[8mden/,
  })) {
    terminal.type(PREFIX + key);
    await terminal.waitFor(shown);
  }
  expect(terminal.output).not.toMatch(/\x1b\]0;|\x07|\x9b|\x1b\[8m/);
});
