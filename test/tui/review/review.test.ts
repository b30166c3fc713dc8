import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { clientOf } from '../../support/clients';
import { addBox } from '../../support/local-box';
import { Checkout } from '../../support/repository';
import { Sandbox } from '../../support/sandbox';
import { cellAt, clickOn, openTui, PREFIX } from '../view';

const SUM = 'export function sum(numbers) {\n  let total;\n  return total;\n}\n';
const ESC = '\x1b[27u';

/** An agent in a worktree that is sent messages, and whose turns the test makes. */
async function setUp(box = new Sandbox()) {
  mkdirSync(dirname(box.home.configFile), { recursive: true });
  writeFileSync(box.home.configFile, `[kinds.mini]\ncommand = "mini"\nprompt = '^> '\n`);
  const repo = Checkout.create(box);
  const reader = ['sh', '-c', 'while printf "> "; do read -r line; done'];
  const { cwd } = await box.spawn('a', reader, [
    '--kind',
    'mini',
    '--worktree',
    '--cwd',
    repo.path,
  ]);
  const work = new Checkout(box, cwd);
  const call = (route, request = {}) =>
    clientOf(box).call(route, { agent: { name: 'a' }, ...request });
  const turn = async (files) => {
    await call('report', { event: 'start' });
    // On a busy machine it takes longer than a report waits for it.
    await call('checkpoints');
    work.write(files);
    await call('report', { event: 'stop' });
    await call('checkpoints');
  };
  const messages = async () => (await call('inbox')).map(({ text }) => text);
  return { box, repo, work, call, turn, messages };
}

function cellOf(terminal, text) {
  const y = terminal.lines().findIndex((line) => line.includes(text));
  return y < 0 ? undefined : cellAt(terminal.xterm, terminal.lines()[y].indexOf(text), y);
}

test('a change is coloured, searched, followed as it grows, and shown turn by turn', async () => {
  const { box, work, call, turn } = await setUp();
  await turn({ 'sum.ts': SUM });
  await turn({ 'a.txt': 'two\n', 'long.py': `${'x = 1\n'.repeat(300)}needle = 2\n` });
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}g/needle\r`);
  await terminal.waitFor(/long\.py \(2\/3\), 3 files since main[^]*› +301 \+needle = 2/);
  expect(cellOf(terminal, 'needle =').isInverse()).toBeTruthy();

  await call('report', { event: 'start' });
  work.write({ 'long.py': `first = 0\n${work.read('long.py')}` });
  await terminal.waitFor(/› +302 \+needle = 2/);
  await call('report', { event: 'stop' });

  terminal.type(ESC + clickOn(terminal, 'A sum.ts'));
  await terminal.waitFor(/›A sum\.ts[^]*\+export function/);
  await terminal.waitFor(() => cellOf(terminal, 'export function')?.getFgColor() === 13);
  expect(cellOf(terminal, 'export function').getBgColor()).toBe(22);

  terminal.type('t');
  await terminal.waitFor(/Diff of turn 3 of a.*1 file[^]*\+first = 0/);
  terminal.type('[[');
  await terminal.waitFor(/Diff of turn 1 of a.*sum\.ts \(1\/1\)/);
  terminal.type('tfa.t\r');
  await terminal.waitFor(/Diff of a.*a\.txt \(1\/3\)[^]*-one.*\n.*\+two/);
  terminal.type('?');
  await terminal.waitFor('ask to resolve a conflict');
});

test('comments outlast a detach, follow their code, and go as one message', async () => {
  const { box, work, call, turn, messages } = await setUp();
  await turn({ 'sum.ts': SUM, 'a.txt': 'two\n' });
  let terminal = await openTui(box);
  terminal.type(`${PREFIX}gjjcWhy drop it?\r/let\rvjcIt is never\x1b\rset.\rGcA slip\rjx`);
  await terminal.waitFor(
    /-one.*\n.*┃ Why drop it\?[^]*return total.*\n.*┃ It is never.*\n.*┃ set\.[^]*s send 2/,
  );
  await expect.poll(() => call('comments')).toHaveLength(2);
  terminal.type(`q${PREFIX}d`);
  await terminal.exited;

  work.write({ 'sum.ts': `// Adds up.\n${SUM}` });
  // A draft, so that the message is held and can be read whole.
  await box.ok('keys', 'a', 'draft');
  terminal = await openTui(box);
  terminal.type(`${PREFIX}g`);
  await terminal.waitFor(/4 \+ +return total.*\n.*┃ It is never/);
  terminal.type('ss');
  await terminal.waitFor('there is no comment to send');
  expect(await messages()).toEqual([
    'Please address these comments on your changes.\n\n' +
      '1. a.txt:1 (removed)\n> -one\nWhy drop it?\n\n' +
      '2. sum.ts:3-4\n> +  let total;\n> +  return total;\nIt is never\nset.',
  ]);
  expect(await call('comments')).toEqual([]);

  await box.ok('keys', 'a', 'Enter');
  await call('report', { event: 'stop' });
  await expect.poll(async () => (await call('get')).task).toMatch(/^Please address/);
  terminal.type('m');
  await terminal.waitFor(/Merge agents\/a into main.*\n.*> draft/);
});

test('comments are kept when they cannot be sent, as to a shell', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box);
  await box.spawn('a', undefined, ['--cwd', repo.path]);
  repo.write({ 'a.txt': 'two\n' });
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}gchalf${ESC}c done\rs`);
  await terminal.waitFor(/┃ a\.txt: half done[^]*is not a coding agent[^]*s send 1/);
  terminal.type('m');
  await terminal.waitFor('a has no worktree');
});

test('on a box: the editor opens at the line, a turn is undone, and a conflict goes to the agent', async () => {
  const [laptop, far] = [new Sandbox(), new Sandbox()];
  const editor = join(far.dir, 'editor');
  writeFileSync(editor, '#!/bin/sh\necho "$@" > "$0.args"; printf "at your service"; read -r _\n');
  chmodSync(editor, 0o755);
  far.env.EDITOR = editor;
  const { repo, work, turn, messages } = await setUp(far);
  await addBox(laptop, 'box', far);
  await turn({ 'a.txt': 'mine\n', 'sum.ts': SUM });
  await turn({ 'junk.txt': 'junk\n' });
  const terminal = await openTui(laptop);
  await terminal.waitFor('a@box');
  terminal.type(`${PREFIX}g/return\re`);
  await terminal.waitFor('at your service');
  terminal.type('\r');
  await terminal.waitFor('Diff of a@box');
  expect(readFileSync(`${editor}.args`, 'utf8')).toBe(`+3 ${join(work.path, 'sum.ts')}\n`);

  terminal.type('unuy');
  await terminal.waitFor(/2 files since main[^]*undid turn 2: junk\.txt\. To get it back: /);

  repo.commit({ 'a.txt': 'theirs\n' });
  terminal.type('mAdd a sum\r');
  await terminal.waitFor(/conflicts with main in a\.txt; nothing was merged\. R asks/);
  await far.ok('keys', 'a', 'draft');
  terminal.type('R');
  await terminal.waitFor('the request to resolve it is held');
  expect(await messages()).toEqual([expect.stringContaining('merge main into your branch')]);
  await turn({});
  await terminal.waitFor(/conflicts with main \(R asks to resolve it\): a\.txt[^]*! a\.txt/);

  work.git('merge', '-X', 'ours', 'main');
  terminal.type('m\t\r');
  await terminal.waitFor(/merged .* of agents\/a into main/);
  expect([repo.read('a.txt'), repo.git('log', '-1', '--format=%s %p')]).toEqual([
    'mine\n',
    expect.stringMatching(/^Add a sum \w+$/),
  ]);
});
