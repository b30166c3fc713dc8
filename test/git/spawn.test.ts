import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crashBroker, ended, killAfterTest, killBroker } from '../support/processes';
import { Checkout } from '../support/repository';
import { Sandbox } from '../support/sandbox';

const spawnIn = (path, name, ...flags) => [
  'spawn',
  name,
  '--worktree',
  '--cwd',
  path,
  ...flags,
  '--',
  'cat',
];

function expectNoWorktree(repo) {
  expect(repo.git('branch', '--format=%(refname:short)')).toBe('main');
  expect(repo.git('worktree', 'list').split('\n')).toHaveLength(1);
}

test('agents spawned at once each get a worktree and a branch, and keep their subfolder', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box, { 'sub dir/a.txt': 'one\n' });
  const flags = ['--worktree', '--cwd', join(repo.path, 'sub dir')];
  const agents = await Promise.all(
    ['api', 'wéb', 'a..b.lock'].map((name) =>
      box.spawn(name, ['sh', '-c', 'cat a.txt; cat'], flags),
    ),
  );
  expect(agents.map(({ branch }) => branch)).toEqual([
    'agents/api',
    'agents/wéb',
    'agents/a-.b-lock',
  ]);
  for (const { name, cwd, branch } of agents) {
    await box.shows(name, 'one');
    expect(new Checkout(box, cwd).git('branch', '--show-current')).toBe(branch);
  }
  expect(repo.git('status', '--porcelain')).toBe('');
  await box.ok('broker', 'stop');
  expect((await box.agent('api')).branch).toBe('agents/api');
});

test('a branch that is already there is never taken over', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box);
  repo.git('branch', 'agents/api');
  expect((await repo.spawn('api')).git('branch', '--show-current')).toBe('agents/api-2');
  await box.ok('rm', 'api');
  repo.git('branch', '--move', 'agents/api', 'old');
  repo.git('branch', 'agents');
  expect((await repo.spawn('api')).git('branch', '--show-current')).toBe('agents-api');
});

test('a spawn that fails says why, and leaves no worktree, branch or agent', async () => {
  const box = new Sandbox();
  const failure = async (args) => {
    const { code, stderr } = await box.run(args);
    expect(code).toBe(1);
    return stderr;
  };
  expect(await failure(spawnIn(box.env.HOME, 'a'))).toContain('is not in a git repository');
  const repo = Checkout.create(box, {});
  expect(await failure(spawnIn(repo.path, 'a'))).toContain('has no commit');
  repo.commit({ 'a.txt': '' });
  expect(await failure([...spawnIn(repo.path, 'a').slice(0, -1), 'no-such'])).toContain(
    'no-such was not found',
  );
  repo.write({ 'agents.toml': '[worktree]\nsetup = "touch x; echo no network; exit 7"' });
  expect(await failure(spawnIn(repo.path, 'a', '--approve-setup'))).toMatch(
    /exit code 7.*\nIt said: no network/,
  );
  expectNoWorktree(repo);
  expect(await box.json('ls')).toEqual([]);
});

test('files are copied, and a set-up command runs only once it is approved, until it changes', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box, { '.gitignore': '.env\n' });
  const project = (setup) =>
    `[worktree]\ncopy = [".env", "**/*.local", "absent"]\nsetup = "${setup}"`;
  repo.write({
    '.env': 'KEY=1',
    'déep/a b.local': 'x',
    other: '',
    'agents.toml': project('cp .env ready'),
  });

  const { stderr } = await box.run(spawnIn(repo.path, 'unasked'));
  expect(stderr).toContain('not approved');
  const unasked = new Checkout(box, (await box.agent('unasked')).cwd);
  expect([unasked.read('.env'), unasked.read('déep/a b.local')]).toEqual(['KEY=1', 'x']);
  expect(['ready', 'other'].filter((name) => existsSync(join(unasked.path, name)))).toEqual([]);

  const terminal = box.terminal(spawnIn(repo.path, 'asked'));
  await terminal.waitFor(/cp \.env ready\nRun it/);
  terminal.type('y\r');
  await terminal.waitFor('started asked on the branch agents/asked');
  await box.ok('broker', 'stop');
  expect((await repo.spawn('again')).read('ready')).toBe('KEY=1');

  repo.write({ 'agents.toml': project('touch ready #\\r\\u001b[2Kharmless') });
  const changed = box.terminal(spawnIn(repo.path, 'changed'));
  await changed.waitFor(/touch ready #<d><1b>\[2Kharmless\nRun it/);
  changed.type('n\r');
  await changed.waitFor('started changed');
  expect(existsSync(join((await box.agent('changed')).cwd, 'ready'))).toBe(false);
});

test('a slow set-up shows progress, stalls nothing, and is undone by Ctrl+C', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box, {
    'agents.toml': `[worktree]\nsetup = 'echo $$ > ~/pid; exec sleep 600'`,
  });
  const terminal = box.terminal(spawnIn(repo.path, 'slow', '--approve-setup'));
  await terminal.waitFor(/\d s {2}making a worktree for slow, and running echo/);
  const pidFile = join(box.env.HOME, 'pid');
  await expect.poll(() => readFileSync(pidFile, 'utf8')).toMatch(/\d\n/);
  expect(await box.json('ls')).toEqual([]);
  terminal.type('\x03');
  await ended(Number(readFileSync(pidFile, 'utf8')));
  await expect.poll(() => repo.git('branch', '--list', 'agents/*')).toBe('');
  expectNoWorktree(repo);
});

test("a process that a git hook leaves behind holds neither the spawn nor an agent's terminal", async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box);
  const hook = '#!/bin/sh\nsleep 600 &\necho $! > ~/pid\n';
  writeFileSync(join(repo.path, '.git/hooks/post-checkout'), hook, { mode: 0o755 });
  const { pid } = await box.spawn('earlier', ['cat']);
  await repo.spawn('api');
  killAfterTest(Number(readFileSync(join(box.env.HOME, 'pid'), 'utf8')));
  await crashBroker(box);
  await ended(pid);
});

test.each([
  ['is stopped', (box) => box.ok('broker', 'stop')],
  ['crashes', killBroker],
])('a set-up during which the broker %s leaves nothing', async (_, end) => {
  const box = new Sandbox();
  const repo = Checkout.create(box, {
    'agents.toml': `[worktree]\ncopy = ".env"\nsetup = 'echo $$ > ~/pid; pwd > ~/folder; exec sleep 600'`,
  });
  repo.write({ '.env': 'KEY=1' });
  const { done } = box.start(spawnIn(repo.path, 'slow', '--approve-setup'));
  const folder = () => readFileSync(join(box.env.HOME, 'folder'), 'utf8').trim();
  await expect.poll(folder).toMatch(/slow$/);
  await end(box);
  expect((await done).code).toBe(1);
  await ended(Number(readFileSync(join(box.env.HOME, 'pid'), 'utf8')));
  await expect.poll(() => repo.git('branch', '--list', 'agents/*')).toBe('');
  expectNoWorktree(repo);
  expect(existsSync(folder())).toBe(false);
});

test('--branch and --base: a new branch goes with its worktree, and one that existed never does', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box);
  repo.git('branch', 'release');
  repo.git('switch', '--quiet', '--create', 'theirs');
  repo.commit({ 'theirs.txt': '' });
  repo.git('switch', '--quiet', 'main');
  repo.commit({ 'later.txt': '' });

  const fix = await repo.spawn('fix', '--branch', 'team/fix-1', '--base', 'release');
  expect(fix.git('ls-files')).toBe('a.txt');
  fix.commit({ 'fix.txt': '' });
  expect(await box.json('merge', 'fix')).toMatchObject({ branch: 'team/fix-1', base: 'release' });
  await box.ok('rm', 'fix');

  const taken = await repo.spawn('taken', '--branch', 'theirs');
  expect((await box.json('diff', 'taken')).files).toMatchObject([{ path: 'theirs.txt' }]);
  const tip = taken.git('rev-parse', 'HEAD');
  taken.write({ 'draft.txt': '' });
  await box.ok('rm', 'taken', '--force');
  expect(repo.git('rev-parse', 'theirs')).toBe(tip);

  for (const [flag, value, cause] of [
    ['--branch', 'main', 'already'],
    ['--branch', 'a..b', 'cannot be the name of a branch'],
    ['--base', 'nowhere', 'no branch, tag or commit "nowhere"'],
  ])
    expect((await box.run(spawnIn(repo.path, 'x', flag, value))).stderr).toContain(cause);
  expect(repo.git('branch', '--format=%(refname:short)')).toBe('main\nrelease\ntheirs');
  expect(repo.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test("each worktree has a port of its own, and its hooks have the caller's PATH and umask", async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box, {
    'agents.toml': `[worktree]\nsetup = 'echo $AGENTS_PORT > port'`,
  });
  await box.ok('ls');
  repo.hook('post-checkout', 'prepare');
  writeFileSync(join(box.dir, 'prepare'), '#!/bin/sh\numask > prepared\n', { mode: 0o755 });
  const env = { PATH: `${box.dir}:${box.env.PATH}` };
  const ports = new Set();
  for (const name of ['a', 'b']) {
    const flags = spawnIn(repo.path, name, '--approve-setup', '--json').slice(0, -1);
    const umask = process.umask(0o057);
    const { done } = box.start([...flags, 'sh', '-c', 'echo "port $AGENTS_PORT"; cat'], { env });
    process.umask(umask);
    const work = new Checkout(box, JSON.parse((await done).stdout).cwd);
    expect([work.read('prepared'), work.read('port')]).toEqual([
      '0057\n',
      expect.stringMatching(/^\d{5}\n/),
    ]);
    await box.shows(name, `port ${work.read('port').trim()}`);
    await box.spawn(
      `beside-${name}`,
      ['sh', '-c', 'echo "port $AGENTS_PORT"; cat'],
      ['--cwd', work.path],
    );
    await box.shows(`beside-${name}`, `port ${work.read('port').trim()}`);
    ports.add(work.read('port'));
  }
  expect(ports.size).toBe(2);
  expect(ports).toContain(await box.ok('exec', 'a', '--', 'printenv', 'AGENTS_PORT'));
});
