import { writeFileSync, mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox';
import { PREFIX, openTui, paneOf, paneShows } from './view';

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
