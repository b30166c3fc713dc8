// What makes a dozen agents easier from a shell: names, exec, the list, and several at once.
import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { freeName } from '../../src/client/names';
import { addBox } from '../support/local-box';
import { isRunningPid } from '../support/processes';
import { needs } from '../support/programs';
import { Sandbox } from '../support/sandbox';

test('a name is made up from any text', () => {
  expect(freeName('claude', ['claude', 'claude-2'])).toBe('claude-3');
  expect(['.my tool!', '???', 'é'.repeat(99)].map((text) => freeName(text, []))).toEqual([
    'my-tool',
    'agent',
    'é'.repeat(58),
  ]);
});

test('names are made up and suggested, and several agents end at once', async () => {
  const box = new Sandbox();
  const spawn = () => box.ok('spawn', '--size', '40x9', '--', '/bin/sleep', '600');
  expect((await Promise.all([spawn(), spawn(), spawn()])).sort()).toEqual(
    ['sleep', 'sleep-2', 'sleep-3'].map((name) => `started ${name}\n`),
  );
  expect(await box.run(['spawn', 'sleep'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('command'),
  });

  expect(await box.run(['kill', 'sleep-2', 'slep'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean sleep?'),
  });
  expect(await box.json('ls', '--status', 'exited')).toEqual([]);
  expect(await box.json('kill', 'sleep', 'sleep-2', 'sleep')).toMatchObject([
    { name: 'sleep', status: 'exited' },
    { name: 'sleep-2', status: 'exited' },
  ]);
  expect(await box.json('rm', 'sleep-3', 'sleep')).toMatchObject([
    { agent: 'sleep-3', note: null },
    { agent: 'sleep', note: null },
  ]);
  expect(await box.json('ls', '--status', 'idle,exited')).toMatchObject([{ name: 'sleep-2' }]);
  expect((await box.run(['ls', '--status', 'asleep'])).code).toBe(2);
});

test('exec runs in the folder of an agent, here and on a box, and exits as the command does', async () => {
  const box = new Sandbox({ ONLY_HERE: 'laptop' });
  const far = await addBox(box, 'far');
  const cwd = join(box.dir, "it's $(here)");
  mkdirSync(cwd);
  await Promise.all([box, far].map((each) => each.spawn('a', ['sleep', '600'], ['--cwd', cwd])));
  const script = 'pwd; echo "$1 $ONLY_HERE" >&2; tr a-z A-Z; exit 42';
  for (const [address, variable] of [
    ['a', 'laptop'],
    ['a@far', ''],
  ]) {
    const exec = (...command) => box.run(['exec', address, '--', ...command], { input: 'in' });
    expect(await exec('sh', '-c', script, 'sh', '--json $x')).toEqual({
      code: 42,
      stdout: `${cwd}\nIN`,
      stderr: `--json $x ${variable}\n`,
    });
    expect(await exec('no-such-program')).toMatchObject({
      code: 127,
      stderr: expect.stringContaining('not found'),
    });
  }

  const bytes = randomBytes(5_000_000);
  writeFileSync(join(cwd, 'in'), bytes);
  const copy = ['-c', '"$@" exec a@far -- cat <in | cat >out', 'sh', process.execPath, box.bin];
  await promisify(execFile)('sh', copy, { cwd, env: box.env });
  expect(readFileSync(join(cwd, 'out')).equals(bytes)).toBe(true);

  const terminal = box.terminal([
    'exec',
    'a@far',
    '--',
    'sh',
    '-c',
    'stty size; read line; echo "[$line]"; exit 5',
  ]);
  await terminal.waitFor('30 120');
  terminal.type('typed\r');
  expect(await terminal.exited).toBe(5);
  expect(terminal.text()).toContain('[typed]');

  const { child } = box.start(['exec', 'a@far', '--', 'sh', '-c', 'echo $$ >pid; exec sleep 600']);
  const pid = () => parseInt(readFileSync(join(cwd, 'pid'), 'utf8'));
  await expect.poll(pid).toBeGreaterThan(1);
  child.kill('SIGKILL');
  await expect.poll(() => isRunningPid(pid())).toBe(false);
});

test('on a terminal the list fits and shows a server as running, and resources count the whole tree', async () => {
  const box = new Sandbox();
  const hog =
    'globalThis.kept = Buffer.alloc(1e8, 1); for (const end = Date.now() + 6e4; Date.now() < end; );';
  await box.spawn('a-dev-server-with-a-name-that-goes-on-and-on-and-on', [
    'timeout',
    '600',
    'node',
    '-e',
    hog,
  ]);
  await box.spawn('quiet', ['sleep', '600']);
  await expect.poll(() => box.json('ls', '--status', 'running')).toHaveLength(2);
  await expect
    .poll(() => box.json('ls', '--resources'))
    .toMatchObject([
      {
        cpuPercent: expect.toSatisfy((n) => n > 0),
        memoryBytes: expect.toSatisfy((n) => n > 1e8),
        status: 'idle',
      },
      { cpuPercent: 0, memoryBytes: expect.toSatisfy((n) => n > 0 && n < 2e7) },
    ]);
  const terminal = box.terminal(['ls'], { cols: 80 });
  await terminal.exited;
  const [heading, , first, second, after] = terminal.lines();
  expect(heading).toMatch(/NAME +KIND +STATUS +AGE/);
  expect(first).toMatch(/^ {2}a-dev-server.*… +unknown +▸ running +\d+s +timeout 600.*…$/);
  expect([second.trim().split(' ')[0], after]).toEqual(['quiet', '']);
  expect(await box.ok('ls')).toMatch(/^NAME +KIND +STATUS +COMPOSER +HELD +PID +FOLDER\n.* idle /);
});

/** Runs its arguments under a seccomp filter that fails every `connect` with EPERM, as Codex's sandbox does. */
const SANDBOX = `
  my ($connect, $prctl) = $ARGV[0] eq 'x64' ? (42, 157) : (203, 167);
  my $filter = pack '(SCCL)*', 0x20,0,0,0, 0x15,0,1,$connect, 6,0,0,0x50001, 6,0,0,0x7fff0000;
  my $program = pack 'S x6 P', 4, $filter;
  syscall($prctl, 38, 1, 0, 0, 0) == 0 && syscall($prctl, 22, 2, $program) == 0 or die $!;
  exec @ARGV[1 .. $#ARGV]`;

test.runIf(process.platform === 'linux')(
  'in a sandbox that refuses sockets, the error names --mcp',
  async () => {
    needs('perl');
    const box = new Sandbox();
    await box.ok('broker', 'start');
    const args = ['-e', SANDBOX, process.arch, process.execPath, box.bin, 'ls'];
    await expect(promisify(execFile)('perl', args, { env: box.env })).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/EPERM.*\n.*sandbox.*--mcp/),
    });
  },
);
