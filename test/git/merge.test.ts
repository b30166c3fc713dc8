import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Checkout } from '../support/repository';
import { Sandbox } from '../support/sandbox';

async function start(files?) {
  const box = new Sandbox();
  const repo = Checkout.create(box, files);
  return { box, repo, work: await repo.spawn('api') };
}

const stateOf = (checkout) => [
  checkout.git('rev-parse', 'HEAD'),
  checkout.git('status'),
  checkout.git('diff', 'HEAD'),
];

test("merges into the base, around the person's own edits, and then rm clears up", async () => {
  const { box, repo, work } = await start();
  work.commit({ 'né w.txt': 'new\n' });
  repo.write({ 'a.txt': 'mine\n' });
  expect(await box.ok('merge', 'api')).toBe('merged 1 commit of agents/api into main\n');
  expect(repo.git('rev-parse', 'main')).toBe(work.git('rev-parse', 'HEAD'));
  expect([repo.read('né w.txt'), repo.read('a.txt')]).toEqual(['new\n', 'mine\n']);

  repo.commit({});
  work.commit({ 'b.txt': 'b\n' });
  expect(await box.json('merge', 'api')).toEqual({
    branch: 'agents/api',
    base: 'main',
    commits: 1,
    uncommitted: 0,
  });
  expect(repo.git('log', '-1', '--format=%s')).toBe("Merge branch 'agents/api' into main");
  expect([repo.read('b.txt'), repo.read('a.txt')]).toEqual(['b\n', 'mine\n']);
  expect(await box.ok('merge', 'api')).toBe('main already has all of agents/api\n');

  expect(await box.run(['rm', 'api'])).toMatchObject({ code: 0, stdout: '' });
  expect([existsSync(work.path), repo.git('branch', '--list', 'agents/*')]).toEqual([false, '']);
});

test('merges into a base that is no longer checked out, and leaves the checkout alone', async () => {
  const { box, repo, work } = await start();
  repo.git('switch', '--create', 'other');
  work.commit({ 'a.txt': 'two\n' });
  await box.ok('merge', 'api');
  expect([repo.git('show', 'main:a.txt'), repo.read('a.txt')]).toEqual(['two', 'one\n']);
});

test.each([
  ['a conflict', (repo) => repo.commit({ 'é a.txt': 'mine\n' }), 'conflicts with main in é a.txt'],
  ['an edit that it would overwrite', (repo) => repo.write({ 'é a.txt': 'mine\n' }), 'overwritten'],
])('%s stops it with nothing changed', async (_, interfere, cause) => {
  const { box, repo, work } = await start({ 'é a.txt': 'one\n' });
  repo.git('config', 'merge.autoStash', 'true');
  work.commit({ 'é a.txt': 'theirs\n', 'b.txt': '' });
  interfere(repo);
  const before = [repo, work].map(stateOf);
  const { code, stderr } = await box.run(['merge', 'api']);
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
  expect([repo, work].map(stateOf)).toEqual(before);
});

test('uncommitted work is merged only with --commit, and copied files never', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box, { 'agents.toml': '[worktree]\ncopy = ".env"', 'a.txt': '' });
  repo.write({ '.env': 'secret' });
  const work = await repo.spawn('api');
  work.write({ 'a.txt': 'edited', 'new.txt': 'new' });
  const { code, stderr } = await box.run(['merge', 'api']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('only 2 uncommitted files')]);
  await box.ok('merge', 'api', '--commit', 'Do it');
  expect(repo.git('show', '--name-only', '--format=%s')).toBe('Do it\n\na.txt\nnew.txt');
});

test('an agent without a worktree has nothing to merge', async () => {
  const box = new Sandbox();
  await box.spawn('plain', ['cat']);
  expect(await box.run(['merge', 'plain'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('plain has no worktree'),
  });
});
