import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import {
  MAX_CHECKPOINT_BYTES,
  MAX_CHECKPOINT_FILE_BYTES,
  MAX_CHECKPOINTED_TURNS,
} from '../../../src/protocol/limits';
import { clientOf } from '../../support/clients';
import { addBox } from '../../support/local-box';
import { crashBroker, killBroker } from '../../support/processes';
import { Checkout } from '../../support/repository';
import { refusal, Sandbox } from '../../support/sandbox';

const REPORTER = fileURLToPath(new URL('../../support/reporter.js', import.meta.url));

const report = (box, name, event) => clientOf(box).call('report', { agent: { name }, event });

/** On a busy machine a checkpoint can take longer than a report waits for it. */
const checkpointsOf = (box, name) => clientOf(box).call('checkpoints', { agent: { name } });
const reportTurn = (box, name, event) =>
  report(box, name, event).then(() => checkpointsOf(box, name));

async function turn(box, name, work) {
  await reportTurn(box, name, 'start');
  await work();
  await reportTurn(box, name, 'stop');
}

const listed = ({ files }) => files.map(({ status, path }) => `${status} ${path}`);

test("each turn has its own diff and can be undone, and the person's git is never touched", async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box, { 'a.txt': 'one\n', 'b.txt': 'b\n' });
  repo.write({ staged: 's' });
  repo.git('add', 'staged');
  await box.spawn('api', ['cat'], ['--cwd', repo.path]);
  expect(await refusal(box, 'undo', 'api')).toContain('api has had no turn');
  const gitState = () => [
    repo.read('.git/index'),
    repo.git('for-each-ref', 'refs/heads', 'refs/stash'),
  ];
  const before = gitState();
  for (const hook of ['post-index-change', 'reference-transaction', 'post-checkout'])
    repo.hook(hook, 'touch ~/hooked');

  await turn(box, 'api', () => repo.write({ 'a.txt': 'two\n', 'new/c.txt': 'c\n' }));
  repo.write({ mine: 'between' });
  await turn(box, 'api', async () => {
    rmSync(join(repo.path, 'b.txt'));
    expect(await refusal(box, 'undo', 'api')).toContain('api is in a turn');
    expect(await box.json('diff', 'api', '--turn', 'last')).toMatchObject({
      files: [{ path: 'b.txt' }],
      note: 'the turn has not ended',
    });
  });
  await box.ok('broker', 'stop');
  expect(listed(await box.json('diff', 'api', '--turn', '1'))).toEqual([
    'modified a.txt',
    'added new/c.txt',
  ]);
  expect(await refusal(box, 'diff', 'api', '--turn', '3')).toContain('no turn 3');

  repo.write({ 'a.txt': 'edited since\n' });
  expect(await refusal(box, 'undo', 'api', '--turn', '1')).toContain(
    'a.txt has been changed since turn 1',
  );
  expect(existsSync(join(repo.path, 'b.txt'))).toBe(false);
  expect((await box.json('undo', 'api')).files).toEqual(['b.txt']);
  expect(await refusal(box, 'undo', 'api')).toContain('turn 2 has been undone already');
  repo.write({ 'a.txt': 'two\n' });
  const said = await box.ok('undo', 'api', '--turn', '1');
  expect(said).toContain('put back 2 files, as before turn 1:\n  a.txt\n  new/c.txt\n');
  expect(readdirSync(repo.path)).toEqual(['.git', 'a.txt', 'b.txt', 'mine', 'staged']);
  expect([gitState(), existsSync(join(box.env.HOME, 'hooked'))]).toEqual([before, false]);

  await box.ok('rm', 'api');
  await expect.poll(() => readdirSync(join(box.home.state, 'checkpoints'))).toEqual([]);
  repo.git('gc', '--quiet', '--prune=now');
  execSync(said.trim().split('\n').at(-1), { env: box.env });
  expect([repo.read('a.txt'), repo.read('new/c.txt')]).toEqual(['two\n', 'c\n']);
});

test('turns that overlap in one folder are marked and not undone, and a missed checkpoint is said', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box);
  for (const name of ['a', 'b']) await box.spawn(name, ['cat'], ['--cwd', repo.path]);
  await turn(box, 'a', async () => {
    repo.write({ 'by a': '' });
    await turn(box, 'b', () => repo.write({ 'by b': '' }));
  });
  await turn(box, 'b', () => repo.write({ alone: '' }));
  expect((await box.json('undo', 'b')).files).toEqual(['alone']);
  await box.ok('rm', 'b');
  expect((await box.run(['diff', 'a', '--turn', '1'])).stderr).toMatch(
    /overlapped a turn of b.*another agent's/,
  );
  expect(await refusal(box, 'undo', 'a')).toContain('turn 1 overlapped a turn of b');

  repo.write({ unseen: '' });
  await clientOf(box).call('report', { agent: { name: 'a' }, event: 'stop', turn: 'only an end' });
  expect(await refusal(box, 'diff', 'a', '--turn', 'last')).toContain(
    'checkpoint of turn 2 was missed',
  );

  for (let count = 0; count < MAX_CHECKPOINTED_TURNS - 1; count++) await turn(box, 'a', () => {});
  const kept = await checkpointsOf(box, 'a');
  expect([kept.length, kept[0].turn]).toEqual([MAX_CHECKPOINTED_TURNS, 2]);
});

test('a turn that writes too much has no diff and no undo, and later turns have both', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box);
  await box.spawn('api', ['cat'], ['--cwd', repo.path]);
  const count = MAX_CHECKPOINT_BYTES / MAX_CHECKPOINT_FILE_BYTES + 1;
  const names = Array.from({ length: count }, (_, at) => `large-${at}`);
  await turn(box, 'api', () => {
    for (const name of names) {
      repo.write({ [name]: '' });
      truncateSync(join(repo.path, name), MAX_CHECKPOINT_FILE_BYTES);
    }
  });
  expect(await refusal(box, 'diff', 'api', '--turn', '1')).toContain('over 256 MiB');
  expect(await refusal(box, 'undo', 'api')).toContain('over 256 MiB');

  repo.write({ '.git/info/exclude': 'large-*' });
  await turn(box, 'api', () => repo.write({ small: '' }));
  expect((await box.json('undo', 'api')).files).toEqual(['small']);
  expect(readdirSync(repo.path)).toEqual(expect.arrayContaining(names));
});

test('a message waits only briefly for a slow checkpoint, which then stands only if nothing has changed', async () => {
  const box = new Sandbox();
  box.env.PATH = `${box.dir}:${box.env.PATH}`;
  const repo = Checkout.create(box);
  const slow = 'case "$*" in *--ignored=*) while [ -e ~/hold ]; do sleep 0.05; done; esac';
  writeFileSync(join(box.dir, 'git'), `#!/bin/sh\n${slow}\nPATH=\${PATH#*:} exec git "$@"\n`, {
    mode: 0o755,
  });
  await box.spawn('api', ['cat'], ['--cwd', repo.path]);
  writeFileSync(join(box.env.HOME, 'hold'), '');
  await report(box, 'api', 'start');
  repo.write({ 'a.txt': 'before the checkpoint got to it\n' });
  rmSync(join(box.env.HOME, 'hold'));
  await report(box, 'api', 'stop');
  expect(await refusal(box, 'diff', 'api', '--turn', '1')).toContain(
    'was missed: files changed again',
  );
});

test("on a box: a coding agent's next message says what was undone, and merging it at work warns", async () => {
  const laptop = new Sandbox();
  const box = new Sandbox();
  mkdirSync(box.home.state);
  writeFileSync(box.home.configFile, '[kinds.caps]\ncommand = "reporter"\nprompt = "^ask> "');
  const repo = Checkout.create(box, { '.gitignore': 'go' });
  await addBox(laptop, 'box', box);
  const { cwd } = await laptop.spawn(
    'api@box',
    ['node', REPORTER],
    ['--worktree', '--cwd', repo.path],
  );
  const work = new Checkout(box, cwd);

  await laptop.ok('send', 'api@box', 'slow');
  await expect
    .poll(() => clientOf(box).call('get', { agent: { name: 'api' } }))
    .toMatchObject({ turns: 1 });
  await checkpointsOf(box, 'api');
  work.commit({ 'a.txt': 'a\n' });
  expect((await laptop.run(['merge', 'api@box'])).stderr).toContain('api is still working');
  work.write({ go: '' });
  await laptop.ok('wait', 'api@box');
  expect(await laptop.ok('diff', 'api@box', '--turn', 'last')).toContain('+++ b/a.txt');
  expect((await laptop.json('undo', 'api@box')).files).toEqual(['a.txt']);

  const answer = async (...args) =>
    (await laptop.json('send', 'api@box', ...args, '--wait')).answer;
  expect(await answer('as it is', '--raw')).toBe('AS IT IS');
  expect(await answer('next')).toMatch(/^\[YOUR LAST TURN WAS UNDONE.*: A\.TXT\.\] NEXT$/);
  expect(await answer('again')).toBe('AGAIN');
});

test('a turn keeps its checkpoints through a crash of the broker, and one that died with it is missed', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box);
  await box.spawn('api', ['cat'], ['--cwd', repo.path]);
  await turn(box, 'api', async () => {
    repo.write({ before: '' });
    await killBroker(box);
    repo.write({ after: 'x' });
  });
  expect(listed(await box.json('diff', 'api', '--turn', '1'))).toEqual([
    'added after',
    'added before',
  ]);
  await reportTurn(box, 'api', 'start');
  await crashBroker(box);
  repo.write({ 'days later': '' });
  expect(await refusal(box, 'undo', 'api')).toContain('was missed: the broker ended meanwhile');
});
