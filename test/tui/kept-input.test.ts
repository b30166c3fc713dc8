import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readOwner } from '../../src/config/owner';
import { addBox } from '../support/local-box';
import { Checkout } from '../support/repository';
import { TOY, gets, toyBox } from '../support/toy-desk';
import { Sandbox } from '../support/sandbox';
import { PREFIX, clickOn, keyLogger, openTui, paneOf, paneShows, showsPanes } from './view';

const ESC = '\x1b[27u';

test('text left in a dialog is there next time, only for its own agent, and a detach drops no message', async () => {
  const box = new Sandbox();
  for (const name of ['a', 'b']) await box.spawn(name);
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}mecho one${ESC}${PREFIX}m two${PREFIX}g`);
  terminal.type(`${PREFIX}2${PREFIX}mecho other\r${PREFIX}1${PREFIX}m three\r`);
  await paneShows(terminal, 'a', /^one two three$/m);
  await paneShows(terminal, 'b', /^other$/m);

  terminal.type(`${PREFIX},b\r`);
  await terminal.waitFor('already');
  terminal.type(`${PREFIX},ee\r`);
  await showsPanes(terminal, '*bee b');

  terminal.type(`${PREFIX}cbash --norc\tc\x1b[A\x1b[Aecho first`);
  await terminal.waitFor('echo first');
  terminal.type(`${ESC}${PREFIX}c\r`);
  await paneShows(terminal, 'c', /^first$/m);

  terminal.type(`${PREFIX}mecho last $((1 + 1))\r${PREFIX}d`);
  await box.shows('c', 'last 2');
});

test('a detach names the recipients that lack a message, and keeps its text', async () => {
  const laptop = new Sandbox();
  const box = await addBox(laptop, 'box');
  await laptop.spawn('near', ['cat']);
  await box.spawn('far', keyLogger());
  const terminal = await openTui(laptop);
  await paneShows(terminal, 'far@box', 'ready');
  const { pid } = readOwner(box.home).broker;
  process.kill(pid, 'SIGSTOP');
  try {
    terminal.type(`${PREFIX}1${PREFIX}mfor both\t\x1b[B \r`);
    await paneShows(terminal, 'near', '1 held', 'top');
    terminal.type(`${PREFIX}d`);
    expect(await terminal.exited).toBe(0);
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  expect(terminal.text()).toContain('Your message to far@box may not have arrived');

  const again = await openTui(laptop);
  await paneShows(again, 'far@box', 'ready');
  again.type(`${PREFIX}2${PREFIX}m`);
  await again.waitFor(/Message to far@box[^]*for both/);
});

test('a detach while a worktree is made says so, and keeps the first prompt', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box);
  repo.hook('post-checkout', 'touch ~/making; until [ -e ~/go ]; do sleep 0.05; done');
  await box.spawn('first', ['cat'], ['--cwd', repo.path]);
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}ccat\tsecond\x1b[A\x1b[Afix the tests`);
  await terminal.waitFor('fix the tests');
  terminal.type(clickOn(terminal, 'Worktree'));
  await terminal.waitFor('no  yes');
  terminal.type(`${clickOn(terminal, 'yes')}\r`);
  await expect.poll(() => existsSync(join(box.env.HOME, 'making'))).toBe(true);
  terminal.type(`${PREFIX}d`);
  expect(await terminal.exited).toBe(0);
  expect(terminal.text()).toContain('second may not have started');

  writeFileSync(join(box.env.HOME, 'go'), '');
  const again = await openTui(box);
  again.type(`${PREFIX}c`);
  await again.waitFor('fix the tests');
});

test('a pane that the person chose takes keys, and one that was swapped under them does not', async () => {
  const box = new Sandbox();
  for (const name of ['a', 'b']) await box.spawn(name, keyLogger());
  const terminal = await openTui(box);
  await paneShows(terminal, 'a', 'ready');
  await box.ok('rm', 'a');
  await box.spawn('a', keyLogger('second '));
  await paneShows(terminal, 'a', 'second ready');
  terminal.type(`${PREFIX}2chosen`);
  await paneShows(terminal, 'a', 'second ready chosen');

  await box.ok('kill', 'a');
  await box.ok('resume', 'a');
  await paneShows(terminal, 'a', 'replaced', 'bottom');
  terminal.type(`stray${clickOn(terminal, 'ready', 'last')}clicked`);
  expect((await paneShows(terminal, 'a', 'clicked')).text).not.toContain('stray');
});

test('keys typed while an agent starts reach a shell, and are otherwise kept or said to be lost', async () => {
  const box = toyBox();
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}cbash --norc\tsh\recho $((6 * 7))\r`);
  await paneShows(terminal, 'sh', /^42$/m);

  terminal.type(`${PREFIX}ccat\rhello`);
  await terminal.waitFor('5 keys typed meanwhile did not reach it');
  expect(paneOf(terminal, 'cat').text).not.toContain('hello');
  terminal.type(`${PREFIX}m`);
  await terminal.waitFor(/Message to cat[^]*hello/);

  terminal.type(`${PREFIX}cnosuch\rabc`);
  await terminal.waitFor(/nosuch[^]*3\s+keys/);
});

test('a message has several lines, goes through $EDITOR, and can be a slash command', async () => {
  const box = toyBox();
  const seen = join(box.dir, 'seen');
  const editor = join(box.dir, 'edit it');
  writeFileSync(editor, `cp "$1" ${seen}; printf '\\357\\273\\277echo edited\\r\\n' > "$1"`);
  await box.spawn('a', TOY, ['--kind', 'toy']);
  const terminal = await openTui(box, { env: { EDITOR: `sh '${editor}'` } });
  terminal.type(`${PREFIX}mone\x1b\rthree\x1b[A\ntwo\x07`);
  await terminal.waitFor('echo edited');
  expect(readFileSync(seen, 'utf8')).toBe('one\ntwo\nthree');

  writeFileSync(editor, 'echo spoiled > "$1"; exit 1');
  terminal.type('\x07');
  await terminal.waitFor('the text is as it was');
  terminal.type('\r');
  await gets(box, 'echo edited ');
  terminal.type(`${PREFIX}m/compact`);
  await terminal.waitFor('goes as a command');
  terminal.type('\r');
  await gets(box, 'echo edited ', '/compact');
});

test('rows in dialogs can be clicked', async () => {
  const box = new Sandbox();
  for (const name of ['api', 'web']) await box.spawn(name, ['cat']);
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}:go`);
  terminal.type('\x15web');
  await terminal.waitFor(/> web[^]*go to web/);
  terminal.type(clickOn(terminal, 'go to web'));
  await showsPanes(terminal, 'api *web');

  terminal.type(`${PREFIX}m`);
  await terminal.waitFor('[ ] api');
  terminal.type(clickOn(terminal, '[ ] api'));
  await terminal.waitFor('Message to 2 agents');

  terminal.type(`${PREFIX}c`);
  await terminal.waitFor('Worktree');
  terminal.type(clickOn(terminal, 'Worktree'));
  await terminal.waitFor('no  yes');
  terminal.type(clickOn(terminal, 'yes'));
  await terminal.waitFor(/Worktree +yes/);
});
