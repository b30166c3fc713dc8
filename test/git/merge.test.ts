import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crashBroker, ended } from '../support/processes';
import { needs } from '../support/programs';
import { Checkout } from '../support/repository';
import { refusal, Sandbox } from '../support/sandbox';

async function start(files?) {
  const box = new Sandbox();
  const repo = Checkout.create(box, files);
  return { box, repo, work: await repo.spawn('api') };
}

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
  const before = [repo, work].map((each) => each.state());
  const { code, stderr } = await box.run(['merge', 'api']);
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
  expect([repo, work].map((each) => each.state())).toEqual(before);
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

test('unresolved conflicts in the worktree are refused by name, even once they are staged', async () => {
  const { box, repo, work } = await start({ 'é a.txt': 'one\n' });
  work.commit({ 'é a.txt': 'theirs\n' });
  repo.commit({ 'é a.txt': 'mine\n' });
  work.gitFails('merge', 'main');
  const before = repo.state();
  expect(await refusal(box, 'merge', 'api', '--commit', 'x')).toContain('conflicts in é a.txt');
  work.git('add', '--all');
  expect(await refusal(box, 'merge', 'api', '--commit', 'x')).toContain('conflicts in é a.txt');
  expect(repo.state()).toEqual(before);
  work.write({ 'é a.txt': 'both\n' });
  await box.ok('merge', 'api', '--commit', 'Resolve');
  expect(repo.read('é a.txt')).toBe('both\n');
});

test('it is refused while any operation holds the base', async () => {
  const { box, repo, work } = await start();
  work.commit({ 'b.txt': 'b\n' });
  repo.commit({ 'a.txt': 'two\n' });
  repo.commit({ 'a.txt': 'three\n' });
  const holds = {
    rebase: [
      () => repo.git('-c', 'sequence.editor=echo break >', 'rebase', '-i', 'HEAD~'),
      '--abort',
    ],
    bisect: [() => repo.git('bisect', 'start', 'HEAD', 'HEAD~2'), 'reset'],
    revert: [() => repo.gitFails('revert', 'HEAD~'), '--abort'],
  } as const;
  const tip = repo.git('rev-parse', 'main');
  for (const [operation, [begin, end]] of Object.entries(holds)) {
    begin();
    expect(await refusal(box, 'merge', 'api')).toContain(`a ${operation} of main is unfinished`);
    expect(repo.git('rev-parse', 'main')).toBe(tip);
    repo.git(operation, end);
  }
});

test("hooks and signing are as in git merge, with the caller's PATH, wherever the base is", async () => {
  needs('ssh-keygen');
  const { box, repo, work } = await start();
  const key = join(box.dir, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  repo.git('config', 'gpg.format', 'ssh');
  repo.git('config', 'user.signingKey', key);
  repo.git('config', 'commit.gpgSign', 'true');
  repo.hook('pre-merge-commit', 'git diff --cached --name-only main | verdict');
  writeFileSync(join(box.dir, 'verdict'), '#!/bin/sh\n! grep refused\n', { mode: 0o755 });
  const merge = () => box.run(['merge', 'api'], { env: { PATH: `${box.dir}:${box.env.PATH}` } });
  const situations = {
    clean: () => repo.write({ 'a.txt': 'unsaved\n' }),
    staged: () => repo.git('add', 'a.txt'),
    elsewhere: () => repo.git('switch', '--quiet', '--create', 'other'),
  };
  for (const [name, arrange] of Object.entries(situations)) {
    repo.git('commit', '--quiet', '--allow-empty', '--only', '--message', name);
    arrange();
    work.commit({ refused: '', [name]: '' });
    const before = [repo.state(), repo.git('rev-parse', 'main')];
    expect(await merge()).toMatchObject({ code: 1, stderr: expect.stringContaining('refused') });
    expect([repo.state(), repo.git('rev-parse', 'main')]).toEqual(before);
    rmSync(join(work.path, 'refused'));
    work.commit({});
    const mine = repo.git('status', '--short');
    expect(await merge()).toMatchObject({ code: 0 });
    expect(repo.git('cat-file', 'commit', 'main')).toMatch(/parent[^]*parent[^]*gpgsig/);
    expect(repo.git('status', '--short')).toBe(mine);
  }
});

/** A merge of ten files, whose filter stops at the fifth for as long as the file `hold` is there. */
async function stalledMerge() {
  const { box, repo, work } = await start({ '.gitattributes': '*.dat filter=slow', 'a.txt': '' });
  work.commit(Object.fromEntries([...'0123456789'].map((n) => [`${n}.dat`, `${n}\n`])));
  repo.commit({ '9.txt': '' });
  repo.write({ 'a.txt': 'unsaved' });
  const [hold, group] = [join(box.env.HOME, 'hold'), join(box.env.HOME, 'group')];
  writeFileSync(hold, '');
  const stall =
    'ps -o pgid= $$ > ~/group; while [ -e ~/hold ]; do sleep 0.05; done; sleep 0.2; echo on >&2';
  repo.git('config', 'filter.slow.smudge', `if [ %f = 4.dat ]; then ${stall}; fi; cat`);
  const before = repo.state();
  const { done } = box.start(['merge', 'api']);
  await expect.poll(() => readFileSync(group, 'utf8')).toMatch(/\d\n/);
  const merged = () => readdirSync(repo.path).filter((name) => name.endsWith('.dat')).length;
  return { box, repo, before, done, merged, hold, group: Number(readFileSync(group, 'utf8')) };
}

test.each(['SIGTERM', 'SIGKILL'])(
  'a merge goes on to its end when the broker gets %s',
  async (signal) => {
    const { box, repo, done, merged, hold, group } = await stalledMerge();
    const { pid } = await box.json('broker', 'status');
    const agent = await box.agent('api');
    process.kill(pid, signal);
    if (signal === 'SIGKILL') await done;
    else await ended(agent.pid);
    rmSync(hold);
    await Promise.all([ended(pid), ended(group)]);
    expect([merged(), repo.git('status', '--short')]).toEqual([10, ' M a.txt']);
  },
);

test('what a merge had written when the machine died is taken back by the next broker', async () => {
  const { box, repo, before, merged, hold, group } = await stalledMerge();
  process.kill(-group, 'SIGSTOP');
  await crashBroker(box);
  process.kill(-group, 'SIGKILL');
  rmSync(hold);
  await box.ok('ls');
  await expect.poll(() => repo.state()).toEqual(before);
  await box.ok('merge', 'api');
  expect(merged()).toBe(10);
});

test('a filter that fails halfway leaves nothing', async () => {
  const { box, repo, work } = await start({ '.gitattributes': '*.dat filter=f', '0.dat': 'old' });
  work.commit({ '0.dat': 'new', 'b/1.dat': '1', 'c.dat': '2' });
  repo.git('config', 'filter.f.smudge', '[ %f != c.dat ] && cat');
  repo.git('config', 'filter.f.clean', 'cat');
  repo.git('config', 'filter.f.required', 'true');
  const before = repo.state();
  expect(await refusal(box, 'merge', 'api')).toMatch(/c\.dat.*\nNothing was merged/);
  expect(repo.state()).toEqual(before);
});

test('a squash is one commit, can follow another, and leaves nothing for rm to keep', async () => {
  const { box, repo, work } = await start();
  work.commit({ 'a.txt': 'two\n' });
  work.write({ 'b.txt': 'b\n' });
  repo.commit({ 'c.txt': '' });
  repo.hook('pre-commit', 'test ! -e ~/refuse -o "$(git branch --show-current)" != main');
  writeFileSync(join(box.env.HOME, 'refuse'), '');
  const before = repo.state();
  await refusal(box, 'merge', 'api', '--squash', '--commit', 'First');
  expect(repo.state()).toEqual(before);
  rmSync(join(box.env.HOME, 'refuse'));
  await box.ok('merge', 'api', '--squash', '--commit', 'First');
  expect(repo.git('show', '--name-only', '--format=%s')).toBe('First\n\na.txt\nb.txt');

  work.commit({ 'a.txt': 'three\n' });
  expect((await box.json('diff', 'api')).files.map(({ path }) => path)).toEqual(['a.txt']);
  repo.write({ 'c.txt': 'staged' });
  repo.git('add', 'c.txt');
  await box.ok('merge', 'api', '--squash');
  expect(repo.git('log', '-3', '--format=%s')).toBe('a.txt\nFirst\nc.txt');
  expect([repo.read('a.txt'), repo.git('status', '--short')]).toEqual(['three\n', 'M  c.txt']);
  expect(await box.json('rm', 'api')).toEqual({ note: null });
  expect(existsSync(work.path)).toBe(false);
});
