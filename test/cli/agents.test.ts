import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseDuration } from '../../src/cli/arguments';
import { ended, isRunningPid, killAfterTest } from '../support/processes';
import { BASH, Sandbox } from '../support/sandbox';

test('spawn, keys, read, rename, kill and rm', async () => {
  const box = new Sandbox();
  const agent = await box.spawn('日本語', BASH, ['--size', '100x30']);
  expect(agent).toMatchObject({
    name: '日本語',
    host: 'local',
    kind: 'shell',
    cwd: box.env.HOME,
    held: 0,
    exitCode: null,
  });
  await box.ok('keys', '日本語', '--literal', 'echo "$AGENTS_NAME $(stty size) Enter"');
  await box.ok('keys', '日本語', 'Enter');
  await box.shows('日本語', '日本語 30 100 Enter');

  await box.ok('rename', '日本語', 'b');
  expect(await box.agent('b')).toMatchObject({ instance: agent.instance, pid: agent.pid });
  await box.ok('kill', 'b');
  expect(await box.agent('b')).toMatchObject({ status: 'exited', exitCode: 129 });
  await box.shows('b', '30 100');
  expect(await box.run(['keys', 'b', 'x'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('b has exited'),
  });
  await box.ok('rm', 'b');
  expect(await box.json('ls')).toEqual([]);
});

test('each mistake gets its cause and its exit code', async () => {
  const box = new Sandbox();
  await box.spawn('a');
  await box.spawn('c');
  const cases = [
    [['spawn', 'b', '--', 'no-such-program'], 1, /no-such-program was not found/],
    [['spawn', 'b', '--', '/etc/passwd'], 1, /not executable/],
    [['spawn', 'b', '--cwd', '/no/such', '--', 'sh'], 1, /\/no\/such does not exist/],
    [['spawn', 'a', '--', 'sh'], 1, /a is already taken/],
    [['rename', 'c', 'a'], 1, /a is already taken/],
    [['read', 'nobody'], 1, /no agent named nobody/],
    [['spawn', '.b\x1b[31m', '--', 'sh'], 2, /"\.b" is not a valid name/],
    [['spawn', 'b', '--size', '1001x24', '--', 'sh'], 2, /1000x500/],
    [['spawn', 'b', '--kind', 'clod', '--', 'sh'], 2, /clod/],
    [['spawn', 'b', '--env', 'X', '--', 'sh'], 2, /NAME=VALUE/],
    [['spawn', 'b'], 2, /command/],
    [['read', 'a', '--lines', '0'], 2, /whole number/],
    [['report', 'a', 'start', '--session', '../x'], 2, /session: an id is/],
    [['spwan'], 2, /unknown command/],
  ];
  for (const [args, code, cause] of cases) {
    const result = await box.run(args);
    expect(result, args.join(' ')).toMatchObject({ code, stdout: '' });
    expect(result.stderr.split('\n')[0]).toMatch(cause);
    expect(result.stderr.trimEnd().split('\n').length).toBeLessThanOrEqual(2);
  }
  expect(await box.json('ls')).toHaveLength(2);
});

test('an agent that exits keeps all of its output and its exit code', async () => {
  const box = new Sandbox();
  await box.spawn('a', ['sh', '-c', 'seq 12000; printf "\\033[31mend"; exit 7']);
  await expect.poll(() => box.agent('a')).toMatchObject({ status: 'exited', exitCode: 7 });
  expect(await box.ok('read', 'a', '--lines', '3')).toBe('11999\n12000\nend\n');
  expect(await box.ok('read', 'a', '--lines', '1', '--ansi')).toMatch(/^\x1b\[[\d;]*31mend/);
  const all = (await box.ok('read', 'a', '--lines', '99999')).trimEnd().split('\n');
  expect(all).toEqual([...Array.from({ length: 10_023 }, (_, i) => String(1978 + i)), 'end']);
});

test('the scrollback setting is followed', async () => {
  const box = new Sandbox();
  mkdirSync(box.home.state);
  writeFileSync(box.home.configFile, 'scrollback = 10\n');
  await box.spawn('a', ['sh', '-c', 'seq 100; printf end; cat']);
  await box.shows('a', 'end');
  expect((await box.ok('read', 'a', '--lines', '999')).trimEnd().split('\n')).toHaveLength(34);
});

test('kill ends the whole group: by hang-up, then by force', async () => {
  const box = new Sandbox();
  const script =
    '(trap "" HUP; echo deaf; exec sleep 600) & trap "echo saved > note" HUP; echo "child $!"; while :; do sleep 1; done';
  const agent = await box.spawn('a', ['sh', '-c', script]);
  await box.shows('a', /(?=.*deaf)(?=.*child \d+)/s);
  const child = Number(/child (\d+)/.exec(await box.ok('read', 'a'))[1]);
  killAfterTest(child);
  await box.ok('kill', 'a');
  expect(isRunningPid(agent.pid)).toBe(false);
  await ended(child);
  expect(readFileSync(join(box.env.HOME, 'note'), 'utf8')).toBe('saved\n');
});

test("a pane has the caller's environment, without what describes another terminal or agent", async () => {
  const box = new Sandbox();
  const foreign = { TMUX: 'x', TERM_PROGRAM: 'x', CLAUDECODE: '1', CLAUDE_CODE_CHILD_SESSION: '1' };
  await box.run(['broker', 'start'], { env: { ...foreign, BROKERS: 'x', NODE_ENV: 'test' } });
  const env = { ...foreign, CALLERS: 'x', TERM: 'screen' };
  await box.run(
    ['spawn', 'a', '--env', 'GIVEN=a=b', '--size', '400x60', '--', 'sh', '-c', 'env; echo end'],
    { env },
  );
  await box.shows('a', /^end/m);
  const lines = (await box.ok('read', 'a')).split('\n');
  expect(lines).toEqual(expect.arrayContaining(['CALLERS=x', 'GIVEN=a=b', 'TERM=xterm-256color']));
  expect(
    lines.filter((line) => /^(TMUX(?!_TMPDIR)|TERM_PROGRAM|CLAUDE|BROKERS|NODE_)/.test(line)),
  ).toEqual([]);
});

test('backspace takes back a whole character in a line that the kernel edits', async () => {
  const box = new Sandbox();
  await box.spawn('a', ['sh', '-c', 'head -n 1 | od -An -tx1']);
  await box.ok('keys', 'a', 'a', 'é', 'BSpace', 'Enter');
  await box.shows('a', / 61 +0a/);
});

test('escape sequences in a folder are not printed by ls', async () => {
  const box = new Sandbox();
  const cwd = join(box.dir, 'x\x1b]0;owned\x07\x9b2J\ny');
  mkdirSync(cwd);
  await box.spawn('a', BASH, ['--cwd', cwd]);
  for (const flags of [[], ['--json']])
    expect(await box.ok('ls', ...flags)).not.toMatch(/[\x1b\x07\x9b]/);
  expect(await box.agent('a')).toMatchObject({ cwd });
});

test('record writes asciicast v2 with every byte, and ends with the agent', async () => {
  const box = new Sandbox();
  await box.spawn('a', ['sh', '-c', 'echo before; read x; seq 30000; echo 日本']);
  await box.shows('a', 'before');
  const { child, done } = box.start(['record', 'a']);
  await expect.poll(() => child.stdout.bytesRead).toBeGreaterThan(0);
  await box.ok('keys', 'a', 'Enter');
  const { code, stdout } = await done;
  const [header, first, ...events] = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([code, header]).toMatchObject([0, { version: 2, width: 80, height: 24 }]);
  expect(first[2]).toContain('before');
  const lines = ['', ...Array.from({ length: 30_000 }, (_, i) => i + 1), '日本', ''];
  expect(events.map((event) => event[2]).join('')).toBe(lines.join('\r\n'));
});

test('an interrupt ends a recording cleanly, and a closed pipe is a quiet exit', async () => {
  const box = new Sandbox();
  await box.spawn('a');
  const recording = box.start(['record', 'a']);
  await expect.poll(() => recording.child.stdout.bytesRead).toBeGreaterThan(0);
  recording.child.kill('SIGINT');
  expect(await recording.done).toMatchObject({ code: 0, stderr: '' });

  await box.spawn('pipe', [
    'sh',
    '-c',
    '{ node "$0" ls; echo "code $?" >&2; } | true',
    recording.child.spawnargs[1],
  ]);
  await box.shows('pipe', /^code 0\n$/);
});

test.each([
  ['30', 30_000],
  ['0.5', 500],
  ['.5s', 500],
  ['5m', 300_000],
  ['250ms', 250],
  ['1h', 3_600_000],
])('the duration %s is %i ms', (text, ms) => expect(parseDuration(text)).toBe(ms));

test.each(['', '-1', 'soon', '1e3', '5 m'])('"%s" is no duration', (text) => {
  expect(() => parseDuration(text)).toThrow(/seconds/);
});
