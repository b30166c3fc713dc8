import { writeFileSync, mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TOY, gets, logged, toyBox } from '../support/toy-desk';
import { Sandbox } from '../support/sandbox';
import { PREFIX, click, openTui, paneOf, paneShows, showsPanes } from './view';

test('a message waits behind a draft, with its reason in the border, and then arrives', async () => {
  const box = new Sandbox();
  await box.spawn('a');
  const terminal = await openTui(box);
  terminal.type('echo half');
  await paneShows(terminal, 'a', 'echo half');
  for (const word of ['kept', 'withdrawn']) {
    terminal.type(`${PREFIX}mecho ${word} $((1 + 1))\r`);
    await paneShows(terminal, 'a', word === 'kept' ? '1 held' : '2 held', 'top');
  }
  await paneShows(terminal, 'a', /held: .*draft/, 'bottom');

  terminal.type(`${PREFIX}i`);
  await terminal.waitFor(/› a +held +echo kept.*\n.* a +held +echo withdrawn/);
  terminal.type('\x1b[Bx');
  await terminal.waitFor(/cancelled +echo withdrawn/);
  terminal.type('q typed\r');
  const { text } = await paneShows(terminal, 'a', /^half typed\n[^]*^kept 2$/m);
  expect(text).not.toContain('withdrawn');
  await terminal.waitFor(() => !paneOf(terminal, 'a').top.includes('held'));
});

test('"all" leaves out shells, which can still be picked one by one', async () => {
  const box = new Sandbox();
  mkdirSync(box.env.AGENTS_HOME);
  writeFileSync(box.home.configFile, '[kinds.parrot]\ncommand = "parrot"\nprompt = "^say> "\n');
  const parrot = ['bash', '-c', 'while read -erp "say> " line; do echo "heard $line"; done'];
  await box.spawn('shell');
  for (const name of ['one', 'two']) await box.spawn(name, parrot, ['--kind', 'parrot']);
  const terminal = await openTui(box, { cols: 180 });
  terminal.type(`${PREFIX}mhello\ta`);
  await terminal.waitFor(/Message to 2 agents[^]*\[ \] shell[^]*\[x\] one[^]*\[x\] two/);
  terminal.type('\r');
  for (const name of ['one', 'two']) await paneShows(terminal, name, 'heard hello');

  terminal.type(`${PREFIX}mecho both\t\x1b[B \r`);
  await paneShows(terminal, 'one', 'heard echo both');
  expect((await paneShows(terminal, 'shell', /^both$/m)).text).not.toContain('hello');
  expect(paneOf(terminal, 'two').text).not.toContain('both');
});

test('an unconfirmed message is sent again only from the inbox', async () => {
  const box = toyBox();
  await box.spawn('a', TOY, ['--kind', 'toy']);
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}mSTUCK\r`);
  await terminal.waitFor('unconfirmed: a');
  terminal.type(`\x15${PREFIX}i`);
  await terminal.waitFor(/› a +unconfirmed +STUCK/);
  expect(logged(box, 'stuck')).toHaveLength(1);
  terminal.type('r');
  await expect.poll(() => logged(box, 'stuck')).toHaveLength(2);
});

test('an answer is copied from one pane and pasted into a message for another', async () => {
  const box = toyBox();
  await box.spawn('a', ['sh', '-c', 'echo quotable; cat']);
  await box.spawn('b', TOY, ['--kind', 'toy']);
  const terminal = await openTui(box);
  const { x, y } = await paneShows(terminal, 'a', 'quotable');
  terminal.type(click(x, y) + click(x, y));
  await terminal.waitFor('copied 8 characters');
  terminal.type(`${PREFIX}2${PREFIX}mabout ${PREFIX}]\r`);
  await gets(box, 'about quotable ');
});

test('a message that could not be sent is kept for the next try', async () => {
  const box = new Sandbox();
  for (const name of ['a', 'b']) await box.spawn(name);
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}mecho a long $((1 + 1))`);
  await terminal.waitFor('a long');
  await box.ok('rm', 'a');
  await terminal.waitFor('1 b');
  terminal.type('\r');
  await terminal.waitFor('not sent: a');
  terminal.type(`${PREFIX}m\r`);
  await paneShows(terminal, 'b', /^a long 2$/m);
});

test('a long hold needs the person, and says why', async () => {
  // The broker's clock jumps an hour on a signal.
  const jump = `const now = performance.now.bind(performance); let ahead = 0;
    performance.now = () => now() + ahead; process.on('SIGWINCH', () => (ahead = 3.6e6));`;
  const box = new Sandbox();
  const env = { NODE_OPTIONS: `--import=data:text/javascript;base64,${btoa(jump)}` };
  const { pid } = JSON.parse((await box.run(['broker', 'start', '--json'], { env })).stdout);
  for (const name of ['a', 'b']) await box.spawn(name);
  await box.ok('keys', 'b', '--literal', 'half');
  await box.run(['send', 'b', 'echo later']);
  const terminal = await openTui(box, { env: { TERM_PROGRAM: 'ghostty' } });
  await paneShows(terminal, 'b', /held: .*draft/, 'bottom');
  expect(terminal.text()).not.toContain('needs you');

  process.kill(pid, 'SIGWINCH');
  await box.ok('keys', 'b', '--literal', ' more');
  await paneShows(terminal, 'b', /still held: .*draft/, 'bottom');
  await paneShows(terminal, 'b', '▲ 1 held', 'top');
  await terminal.waitFor('1 needs you');
  expect(terminal.output.match(/\x1b\]9;agents: a message to b is still held: /g)).toHaveLength(1);
  terminal.type(`${PREFIX}a`);
  await showsPanes(terminal, 'a *b');
  expect(paneOf(terminal, 'b').text).not.toContain('later');
});
