import { expect, test } from 'vitest';
import { Checkout } from '../support/repository';
import { RealSandbox } from './support/real-sandbox';

const PREFIX = '\x1d';
const TEAM = { api: 'claude', web: 'codex', docs: 'claude' } as const;
const ANSWER = 'The note is written.';

test('three agents in worktrees: a prompt to all, an approval, a diff, a copy, detach and return', async () => {
  const box = await RealSandbox.create();
  const repo = Checkout.create(box);
  box.model.when('add a note', { shell: 'echo hello > note.txt' }, { text: ANSWER });
  const commands = {
    claude: box.prepare('claude', { cwd: repo.path }).command,
    codex: box.prepare('codex', { cwd: repo.path }).command,
  };
  for (const [name, kind] of Object.entries(TEAM)) {
    await box.spawn(name, commands[kind], ['--worktree', '--cwd', repo.path]);
    await box.reaches(name, { status: 'idle', composer: 'empty' });
  }
  const open = () => box.terminal([], { cols: 180, rows: 60, cwd: repo.path });
  let terminal = open();
  await terminal.waitFor('agents/docs');

  terminal.type(`${PREFIX}madd a note\ta\r`);
  await terminal.waitFor('3 need you');
  await terminal.waitFor(/^┃ ❯ 1\. Yes/m);
  // Claude Code ignores a key that comes just as its dialog opens.
  await expect
    .poll(() => (terminal.type('\r'), terminal.text()), { interval: 1500 })
    .toContain(ANSWER);

  terminal.type(`${PREFIX}g`);
  await terminal.waitFor(/note\.txt[^]*\+hello/);
  terminal.type('\x03');
  await terminal.waitFor(ANSWER);
  terminal.type(`${PREFIX}/The note\r`);
  terminal.type('v$y');
  await terminal.waitFor(() => terminal.output.includes('\x1b]52;'));
  const [, copied] = /\x1b\]52;\w*;([\w+/=]*)/.exec(terminal.output);
  expect(atob(copied).trim()).toBe(ANSWER);

  terminal.type(`${PREFIX}d`);
  expect(await terminal.exited).toBe(0);
  expect(terminal.text()).toContain('the agents go on running');
  terminal = open();
  await terminal.waitFor((text) => text.includes(ANSWER) && text.includes('2 need you'));

  await box.ok('merge', 'api', '--commit', 'Add a note');
  expect(repo.read('note.txt')).toBe('hello\n');
});
