import { existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Checkout } from '../support/repository';
import { Sandbox } from '../support/sandbox';

function project() {
  const box = new Sandbox();
  const repo = Checkout.create(box, {
    'a.txt': 'one\n',
    '.gitignore': '.env\nbuilt\n',
    'agents.toml': '[worktree]\ncopy = [".env", "local.json"]',
  });
  repo.write({ '.env': 'KEY=1', 'local.json': '{}' });
  repo.git('config', 'status.showUntrackedFiles', 'no');
  return { box, repo };
}

const WORK = {
  edit: [(work) => work.write({ 'a.txt': 'two\n' }), '1 uncommitted file'],
  untracked: [(work) => work.write({ 'néw file': '' }), '1 uncommitted file'],
  commit: [(work) => work.git('commit', '--allow-empty', '-m', 'x'), '1 unmerged commit'],
  detached: [
    (work) => (work.git('switch', '--detach'), work.git('commit', '--allow-empty', '-m', 'y')),
    '1 unmerged commit',
  ],
  copy: [(work) => work.write({ '.env': 'KEY=2' }), 'its own version of .env'],
  shared: [(work) => work.box.spawn('guest', ['cat'], ['--cwd', work.path]), 'guest works in it'],
} as const;

test('rm keeps a worktree that holds any kind of work, and says where it is', async () => {
  const { box, repo } = project();
  for (const [name, [change, reason]] of Object.entries(WORK)) {
    const work = await repo.spawn(name);
    await change(work);
    const before = work.git('status', '--untracked-files=all', '--ignored');
    const { code, stderr } = await box.run(['rm', name]);
    expect(code).toBe(0);
    expect(stderr).toContain(`kept the worktree ${work.path} (branch agents/${name})`);
    expect(stderr).toContain(reason);
    expect(work.git('status', '--untracked-files=all', '--ignored')).toBe(before);
  }
  expect((await box.json('ls')).map(({ name }) => name)).toEqual(['guest']);
});

test('unchanged copies and ignored files are no work', async () => {
  const { box, repo } = project();
  const work = await repo.spawn('api');
  work.write({ 'built/out.js': '' });
  await box.ok('rm', 'api');
  expect([existsSync(work.path), repo.git('branch', '--list', 'agents/*')]).toEqual([false, '']);
  expect(repo.read('.env')).toBe('KEY=1');
});

test('the commits of a worktree that was deleted by hand are kept', async () => {
  const { box, repo } = project();
  const work = await repo.spawn('api');
  work.commit({ 'b.txt': 'b' });
  rmSync(work.path, { recursive: true });
  expect((await box.run(['rm', 'api'])).stderr).toContain('kept the branch agents/api');
  expect(repo.git('show', 'agents/api:b.txt')).toBe('b');
});

test('a kept worktree stays findable, and --force discards it once its work is in a commit', async () => {
  const { box, repo } = project();
  const work = await repo.spawn('api');
  rmSync(`${work.path}/local.json`);
  work.commit({ 'b.txt': 'b' });
  work.write({ 'a.txt': 'edited', néw: 'untracked', '.env': 'KEY=2' });
  repo.hook('pre-commit', 'exit 1');
  await box.spawn('guest', ['cat'], ['--cwd', work.path]);
  expect(await box.run(['rm', 'api', '--force'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('guest works in it'),
  });
  expect(await box.agent('api')).toMatchObject({ exitCode: null });
  await box.ok('rm', 'guest');
  await box.ok('rm', 'api');
  await box.ok('broker', 'stop');
  expect(await box.json('worktrees')).toMatchObject([{ name: 'api', path: work.path }]);
  expect((await box.json('diff', 'api')).files).toHaveLength(3);
  expect((await box.run(['rm', 'api'])).code).toBe(1);

  const [commit] = /\b[0-9a-f]{40}\b/.exec(await box.ok('rm', 'api', '--force'));
  repo.git('gc', '--quiet', '--prune=now');
  const saved = ['a.txt', 'b.txt', 'néw', '.env'].map((name) =>
    repo.git('show', `${commit}:${name}`),
  );
  expect(saved).toEqual(['edited', 'b', 'untracked', 'KEY=2']);
  expect([existsSync(work.path), repo.git('branch', '--list', 'agents/*')]).toEqual([false, '']);
  expect(await box.json('worktrees')).toEqual([]);
});
