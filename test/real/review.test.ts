import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Checkout } from '../support/repository';
import { PREFIX } from '../tui/view';
import { RealSandbox } from './support/real-sandbox';

test('the work of Claude Code and Codex is reviewed, commented on, undone and merged from the TUI', async () => {
  const box = await RealSandbox.create();
  const repo = Checkout.create(box, { 'README.md': 'A project.\n' });
  const { model } = box;
  const settings = { claude: { permissions: { allow: ['Bash'] } } };
  const folders = {};
  for (const kind of ['codex', 'claude'] as const) {
    const { command } = box.prepare(kind, { cwd: repo.path, settings: settings[kind] });
    folders[kind] = (await box.spawn(kind, command, ['--worktree', '--cwd', repo.path])).cwd;
    model.when(`greet as ${kind}`, { shell: `echo 'greet("helo");' > hello.js` });
    model.when(`Spell it right, ${kind}`, { shell: `echo 'greet("hello ${kind}");' > hello.js` });
  }
  model.when('leave some junk', { shell: 'echo junk > junk.txt' });
  const resolve = `git merge main; echo 'greet("hello both");' > hello.js; git commit -am Resolve`;
  model.when('Your work conflicts with main', { shell: resolve });
  const terminal = box.terminal([], { cols: 180, rows: 50, cwd: repo.path });
  await terminal.waitFor('agents/claude');
  /** It only watches: everything is done with keys. */
  const ends = (name, turns) =>
    box.reaches(name, { turns, status: expect.stringMatching(/idle|done/), composer: 'empty' });

  /** Codex asks before each command, and Claude Code has been told not to. */
  const approve = async (kind) => {
    if (kind !== 'codex') return;
    await terminal.waitFor('codex is waiting for an answer');
    terminal.type(`${PREFIX}q`);
    await terminal.waitFor('Yes, proceed');
    // A key that comes just as a question shows is not taken for its answer.
    const answer = async () => (await box.agent(kind)).question && (terminal.type('1'), 'asked');
    await expect.poll(answer, { interval: 1500 }).toBeNull();
    terminal.type(`${PREFIX}g`);
  };

  for (const [index, kind] of ['codex', 'claude'].entries()) {
    await ends(kind, 0);
    terminal.type(`${PREFIX}${index + 1}${PREFIX}mgreet as ${kind}\r${PREFIX}g`);
    await approve(kind);
    await terminal.waitFor(/A hello\.js[^]*\+greet\("helo"\)/);
    await ends(kind, 1);
    terminal.type(`/helo\rcSpell it right, ${kind}.\rs`);
    await approve(kind);
    await terminal.waitFor(`+greet("hello ${kind}")`);
    expect(model.prompts(kind).at(-1)).toContain('hello.js:1\n> +greet("helo");\nSpell it right');
    await ends(kind, 2);

    terminal.type(`${PREFIX}mleave some junk\r${PREFIX}g`);
    await approve(kind);
    await ends(kind, 3);
    terminal.type('t');
    await terminal.waitFor(/Diff of turn 3.*junk\.txt \(1\/1\)/);
    terminal.type('uy');
    await terminal.waitFor('undid turn 3: junk.txt');
    expect(existsSync(join(folders[kind], 'junk.txt'))).toBe(false);
    terminal.type('tm\r');
    await terminal.waitFor(kind === 'codex' ? 'merged 1 commit of agents/codex' : 'R asks claude');
  }
  expect(repo.read('hello.js')).toBe('greet("hello codex");\n');

  terminal.type('R');
  await terminal.waitFor('+greet("hello both")');
  await ends('claude', 4);
  expect(model.prompts('claude').at(-1)).toMatch(/undone by the user[^]*junk\.txt/);
  terminal.type('m\r');
  await terminal.waitFor(/merged \d commits? of agents\/claude into main/);
  expect([repo.read('hello.js'), repo.git('ls-files')]).toEqual([
    'greet("hello both");\n',
    'README.md\nhello.js',
  ]);
});
