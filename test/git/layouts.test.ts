// Wherever git works by hand, a worktree can be made, compared, merged and removed.
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../support/programs';
import { Checkout } from '../support/repository';
import { Sandbox } from '../support/sandbox';

const pathsOf = async (box, name) => (await box.json('diff', name)).files.map(({ path }) => path);

async function expectWholeLife(repo, file = 'new.txt') {
  const { box } = repo;
  const work = await repo.spawn('api');
  work.write({ [file]: 'new\n' });
  expect(await pathsOf(box, 'api')).toEqual([file]);
  await box.ok('merge', 'api', '--commit', 'Add it');
  expect(repo.git('show', `HEAD:${file}`)).toBe('new');
  expect(await box.json('rm', 'api')).toEqual({ note: null });
  expect(existsSync(work.path)).toBe(false);
}

test('a bare repository, a separate git folder with SHA-256, and a sparse cone', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box, { 'in/a': '', 'out/b': '' });
  const at = (name) => new Checkout(box, join(box.env.HOME, name));

  repo.git('clone', '--quiet', '--bare', '.', at('bare.git').path);
  await expectWholeLife(at('bare.git'));

  const apart = at('line\nbreak');
  const flags = ['--object-format=sha256', `--separate-git-dir=${at('apart.git').path}`];
  repo.git('init', '--quiet', ...flags, apart.path);
  apart.commit({ a: '' });
  await expectWholeLife(apart);
  expect(apart.read('new.txt')).toBe('new\n');

  repo.git('sparse-checkout', 'set', '--sparse-index', 'in');
  await expectWholeLife(repo, 'out/new.txt');
  expect(repo.git('ls-tree', '-r', '--name-only', 'HEAD')).toBe('in/a\nout/b\nout/new.txt');
});

test('a submodule is filled, its work is named and never lost, and it is removed', async () => {
  const box = new Sandbox();
  const library = Checkout.create(box, { 'lib.txt': 'lib\n' }, 'library');
  const repo = Checkout.create(box);
  repo.git(
    '-c',
    'protocol.file.allow=always',
    'submodule',
    '--quiet',
    'add',
    library.path,
    'my lib',
  );
  repo.commit({});
  const work = await repo.spawn('api');
  const inner = new Checkout(box, join(work.path, 'my lib'));
  expect([inner.read('lib.txt'), inner.git('remote', 'get-url', 'origin')]).toEqual([
    'lib\n',
    library.path,
  ]);

  inner.write({ 'lib.txt': 'edited\n' });
  const said = async (...args) => (await box.run(args)).stderr;
  expect(await said('merge', 'api', '--commit', 'x')).toContain('submodule my lib has uncommitted');
  inner.commit({});
  const commit = inner.git('rev-parse', 'HEAD');
  expect(await said('rm', 'api', '--force')).toContain('unpushed commits in the submodule my lib');
  await box.ok('merge', 'api', '--commit', 'Update the library');
  expect(await box.json('rm', 'api')).toEqual({ note: null });
  expect(existsSync(work.path)).toBe(false);
  expect(repo.git('-C', 'my lib', 'show', `${commit}:lib.txt`)).toBe('edited');

  repo.git('-C', 'my lib', 'switch', '--quiet', 'main');
  await expectWholeLife(new Checkout(box, join(repo.path, 'my lib')));
});

test('an unlocked git-crypt repository gives an unlocked worktree', async () => {
  needs('git-crypt');
  const box = new Sandbox();
  const repo = Checkout.create(box, { '.gitattributes': 'secret filter=git-crypt diff=git-crypt' });
  execFileSync('git-crypt', ['init'], { cwd: repo.path, env: box.env, stdio: 'pipe' });
  repo.commit({ secret: 'one\n' });
  const work = await repo.spawn('api');
  expect(work.read('secret')).toBe('one\n');
  work.write({ secret: 'two\n' });
  await box.ok('merge', 'api', '--commit', 'Rotate');
  expect(repo.read('secret')).toBe('two\n');
  expect(repo.git('cat-file', 'blob', 'main:secret')).toContain('GITCRYPT');
  expect(await box.json('rm', 'api')).toEqual({ note: null });
});

test('a renamed branch and a renamed base are followed, and any file name is merged', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box);
  repo.git('branch', 'agents/api');
  repo.git('branch', '--move', 'agents/api', 'earlier');
  const work = await repo.spawn('api');
  work.git('branch', '--move', 'first');
  work.git('branch', '--move', 'feature/paging');
  repo.git('branch', '--move', 'trunk');
  const latin1 = (top) => Buffer.concat([Buffer.from(top), Buffer.from('/:caf\xe9*', 'latin1')]);
  writeFileSync(latin1(work.path), '');
  const merged = await box.json('merge', 'api', '--commit', 'x');
  expect(merged).toMatchObject({ branch: 'feature/paging', base: 'trunk', uncommitted: 0 });
  expect(existsSync(latin1(repo.path))).toBe(true);
  expect(await box.json('rm', 'api')).toEqual({ note: null });
  expect(repo.git('branch', '--format=%(refname:short)')).toBe('earlier\ntrunk');
});
