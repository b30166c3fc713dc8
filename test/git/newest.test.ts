// What needs a newer git than Debian's, or Git LFS.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { PATH, skipWithout } from '../support/programs';
import { Checkout } from '../support/repository';
import { refusal, Sandbox } from '../support/sandbox';

const BIN = fileURLToPath(new URL('../../node_modules/.cache/conda-git/bin', import.meta.url));

function start() {
  if (!existsSync(`${BIN}/git-lfs`)) skipWithout("conda-forge's git and git-lfs");
  const box = new Sandbox({ PATH: `${BIN}:${PATH}`, GIT_DEFAULT_REF_FORMAT: 'reftable' });
  const repo = Checkout.create(box);
  expect(repo.git('rev-parse', '--show-ref-format')).toBe('reftable');
  return { box, repo };
}

async function turn(box, name, work) {
  const report = async (event) => {
    await box.ok('report', name, event);
    // This waits for the checkpoint, however slow the machine is.
    await box.ok('diff', name, '--turn', 'last');
  };
  await report('start');
  work();
  await report('stop');
}

test('with a reftable, an unfinished cherry-pick or revert is never merged, or merged into', async () => {
  const { box, repo } = start();
  const work = await repo.spawn('api');
  work.commit({ 'a.txt': 'ours\n' });
  repo.commit({ 'a.txt': 'theirs\n' });
  work.gitFails('cherry-pick', 'main');
  work.git('add', '--all');
  expect(await refusal(box, 'merge', 'api', '--commit', 'x')).toContain('cherry-pick');
  work.git('cherry-pick', '--abort');

  repo.git('revert', '--no-commit', 'HEAD');
  expect(await refusal(box, 'merge', 'api')).toContain('a revert of main is unfinished');
});

test('with a reftable, a turn is undone, and a renamed branch is listed, merged and deleted', async () => {
  const { box, repo } = start();
  const work = await repo.spawn('api');
  work.git('branch', '--move', 'paging');
  await turn(box, 'api', () => work.write({ kept: 'kept\n' }));
  await turn(box, 'api', () => work.write({ 'a.txt': 'undone\n' }));
  await expect.poll(() => box.agent('api')).toMatchObject({ branch: 'paging' });
  expect((await box.json('undo', 'api')).files).toEqual(['a.txt']);
  await box.ok('merge', 'api', '--commit', 'Keep it');
  expect([repo.read('a.txt'), repo.read('kept')]).toEqual(['one\n', 'kept\n']);
  expect(await box.json('rm', 'api')).toEqual({ note: null });
  expect(repo.git('branch', '--format=%(refname:short)')).toBe('main');
});

test('a file in Git LFS is whole in a worktree, after an undo and after a merge, and is committed as a pointer', async () => {
  const { box, repo } = start();
  repo.git('lfs', 'install');
  repo.git('lfs', 'track', '*.bin');
  repo.commit({ 'model.bin': 'first' });
  const work = await repo.spawn('api');
  expect(work.read('model.bin')).toBe('first');
  await turn(box, 'api', () => work.write({ 'model.bin': 'second' }));
  await turn(box, 'api', () => work.write({ 'model.bin': 'third' }));
  await box.ok('undo', 'api');
  expect(work.read('model.bin')).toBe('second');

  repo.commit({ other: '' });
  await box.ok('merge', 'api', '--commit', 'Train it');
  expect(repo.read('model.bin')).toBe('second');
  expect(repo.git('show', 'HEAD:model.bin')).toContain('oid sha256:');
  expect(await box.json('rm', 'api')).toEqual({ note: null });
});
