// The broker's side of a resume, with a script in the agent's place that notes how it was started.
// test/real/resume.test.ts shows that the real agents take these commands.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { darwin } from '../../../src/system/platform/darwin';
import { groupOf } from '../../../src/system/process-identity';
import { clientOf, drive } from '../../support/clients';
import { crashBroker, ended, isRunningPid, killAfterTest } from '../../support/processes';
import { needs } from '../../support/programs';
import { BASH, Sandbox } from '../../support/sandbox';

const SCRIPT = `#!/bin/sh
[ "$1" = --settings ] && shift 2
printf '%s\\n' "$AGENTS_NAME:$*" >> "$HOME/starts"
case "$1" in --continue | --resume) [ -e "$HOME/empty" ] && echo 'No conversation found' && exit 1 ;; esac
[ "$QUIET" ] || echo "started in $(pwd | tr '\\n' '|') with $FROM $GIVEN"
read line
exit 1
`;

function withAgent() {
  const box = new Sandbox();
  mkdirSync(join(box.dir, 'bin'));
  writeFileSync(join(box.dir, 'bin/claude'), SCRIPT, { mode: 0o755 });
  box.env.PATH = `${join(box.dir, 'bin')}:${box.env.PATH}`;
  const file = join(box.env.HOME, 'starts');
  const starts = () => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : []);
  const folder = (name) =>
    mkdirSync(join(box.dir, name), { recursive: true }) ?? join(box.dir, name);
  return { box, starts, folder };
}

const statuses = async (box) =>
  Object.fromEntries((await box.json('ls')).map(({ name, status }) => [name, status]));
const stored = (box) =>
  readdirSync(join(box.home.state, 'agents'))
    .filter((name) => name.endsWith('.json'))
    .map((name) => readFileSync(join(box.home.state, 'agents', name), 'utf8'))
    .join();

test('--all brings back the agents and shells that were lost, and nothing else', async () => {
  const { box, starts, folder } = withAgent();
  const odd = folder(`a "b" 'c' $(touch x)\nd`);
  box.env.FROM = 'first-secret';
  const before = await box.spawn(
    'a',
    ['claude', '--model', 'opus', 'fix it'],
    ['--cwd', odd, '--env', 'GIVEN=kept', '--size', '200x24'],
  );
  await box.spawn('sh');
  await box.spawn('job', ['sleep', '600']);
  await box.spawn('killed', ['claude']);
  await box.spawn('over', ['sh', '-c', 'exit 3']);
  await box.shows('killed', 'started');
  await box.ok('kill', 'killed');
  await box.ok('broker', 'stop');
  expect(stored(box)).not.toContain('first-secret');
  expect(await statuses(box)).toEqual({
    a: 'gone',
    sh: 'gone',
    job: 'gone',
    killed: 'exited',
    over: 'exited',
  });
  await box.shows('a', 'with first-secret');

  box.env.FROM = 'second';
  await Promise.all([box.ok('resume', '--all'), box.ok('resume', '--all'), box.ok('resume', 'a')]);
  await box.shows('a', `started in ${odd.replace('\n', '|')}| with second kept`);
  expect(starts().slice(2)).toEqual(['a:--continue --model opus']);
  const agents = await box.json('ls');
  expect(agents.map(({ name, pid }) => [name, pid !== null])).toEqual([
    ['a', true],
    ['sh', true],
    ['job', false],
    ['killed', false],
    ['over', false],
  ]);
  expect(agents[0].instance).not.toBe(before.instance);

  expect(await box.json('resume', 'job')).toMatchObject({
    pid: expect.any(Number),
    notice: 'run again',
  });
});

test('a new conversation starts only when there is at once nothing to continue', async () => {
  const { box, starts } = withAgent();
  await box.spawn('a', ['claude']);
  await box.shows('a', 'started');
  await crashBroker(box);
  await box.ok('resume', 'a');
  await box.shows('a', 'started');
  await box.ok('keys', 'a', 'Enter');
  await expect.poll(() => box.agent('a')).toMatchObject({ status: 'exited', exitCode: 1 });

  writeFileSync(join(box.env.HOME, 'empty'), '');
  await box.ok('resume', 'a');
  await expect.poll(starts).toEqual(['a:', 'a:--continue', 'a:--continue', 'a:']);
  await expect.poll(async () => (await box.agent('a')).notice).toMatch(/nothing to continue/);
});

test('two agents with no ids in one folder never share the latest conversation', async () => {
  const { box, starts } = withAgent();
  for (const name of ['a', 'b']) {
    await box.spawn(name, ['claude']);
    await box.shows(name, 'started');
  }
  await crashBroker(box);
  expect((await box.run(['resume', '--all'])).stderr).toMatch(/a: shares its folder with b/);
  expect(await statuses(box)).toEqual({ a: 'gone', b: 'gone' });
  await box.ok('resume', 'b');
  await box.ok('resume', '--all');
  expect(await box.ok('resume', 'a')).toContain('new conversation');
  await expect.poll(() => starts().slice(2)).toEqual(['b:--continue', 'a:']);
});

test('a reported id is used, and a request cannot supply a command', async () => {
  const { box, starts } = withAgent();
  await box.spawn('a', ['claude', '--resume', 'old']);
  await box.shows('a', 'started');
  await box.ok('report', 'a', 'start', '--session', 'new-1');
  await crashBroker(box);
  await box.ok('broker', 'start');
  await clientOf(box).call('resume', {
    agent: { name: 'a' },
    named: true,
    callerEnv: box.env,
    command: ['claude', 'evil'],
    source: 'reported',
  });
  await expect.poll(() => starts().at(-1)).toBe('a:--resume new-1');
});

test.each([[BASH], [['zsh', '-f']], [['fish', '--no-config']]])(
  '%j comes back in its last folder, with the agent that ran in it',
  async (shell) => {
    const { box, starts, folder } = withAgent();
    const sub = folder('sub dir');
    await box.spawn('sh', shell, ['--size', '200x24']);
    await expect.poll(() => box.agent('sh')).toMatchObject({ composer: 'empty' });
    await box.ok(
      'keys',
      'sh',
      '--literal',
      `cd '${sub}'; claude --resume id-1 --name "it's a\\b" prompt\r`,
    );
    await expect.poll(starts).toHaveLength(1);
    await expect.poll(() => stored(box)).toContain('"command":["claude","--resume","id-1"');
    await crashBroker(box);

    await box.ok('resume', '--all');
    await box.shows('sh', `started in ${sub}`);
    expect(starts()[1]).toBe(starts()[0].replace(' prompt', ''));
    await expect.poll(() => box.agent('sh')).toMatchObject({ kind: 'claude' });

    await box.ok('keys', 'sh', 'Enter');
    await expect.poll(() => stored(box)).not.toContain('id-1');
    await crashBroker(box);
    expect(await box.json('resume', 'sh')).toMatchObject({ notice: 'resumed as a new shell' });
  },
);

test('an agent that has drawn nothing yet comes back in the folder that it was typed in', async () => {
  const { box, starts, folder } = withAgent();
  const sub = folder('sub');
  await box.spawn('sh', BASH, ['--size', '200x24']);
  await expect.poll(() => box.agent('sh')).toMatchObject({ composer: 'empty' });
  // Only output makes the broker look, so it sees neither the `cd` nor the agent.
  await box.ok('keys', 'sh', `sleep 0.5; cd ${sub}; QUIET=1 claude --resume id-1`, 'Enter');
  await expect.poll(starts).toHaveLength(1);
  await expect.poll(() => stored(box)).toContain('"command":["claude","--resume","id-1"');
  await crashBroker(box);

  await box.ok('resume', '--all');
  await box.shows('sh', 'started in');
  expect(await box.ok('read', 'sh')).toContain(`started in ${sub}|`);
});

test('in a shell too, nothing to continue leads to a new conversation', async () => {
  const { box, starts } = withAgent();
  await box.spawn('sh');
  await box.ok('keys', 'sh', 'claude', 'Enter');
  await box.shows('sh', 'started');
  await expect.poll(() => stored(box)).toContain('"command":["claude"]');
  await crashBroker(box);
  writeFileSync(join(box.env.HOME, 'empty'), '');
  await box.ok('resume', '--all');
  await expect.poll(starts).toEqual(['sh:', 'sh:--continue', 'sh:']);
});

test('a missing folder fails that agent, and the rest come back', async () => {
  const { box, folder } = withAgent();
  await box.spawn('a', BASH, ['--cwd', folder('doomed')]);
  await box.spawn('b');
  await box.ok('broker', 'stop');
  rmSync(folder('doomed'), { recursive: true });
  expect(await box.run(['resume', '--all'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/doomed does not exist/),
  });
  expect(await box.json('ls')).toMatchObject([
    { status: 'gone', notice: expect.stringMatching(/doomed/) },
    { pid: expect.any(Number) },
  ]);
});

test.each([
  ['itself', 'trap "" HUP; echo "pid $$"; exec sleep 600'],
  ['under its launcher', `sh -c 'trap "" HUP; echo "pid $$"; exec sleep 600' & wait`],
])(
  'a process that outlives its broker, %s, is listed and never started twice',
  async (_name, script) => {
    needs('ps');
    const box = new Sandbox();
    const first = await box.spawn('a', ['sh', '-c', script]);
    await box.shows('a', /pid \d+/);
    const pid = Number(/pid (\d+)/.exec(await box.ok('read', 'a'))[1]);
    killAfterTest(pid);
    expect(darwin.describe(pid).group).toBe(groupOf(pid));
    await crashBroker(box);

    await expect
      .poll(() => box.agent('a'))
      .toMatchObject({ status: 'unreachable', pid, instance: first.instance });
    expect(await box.run(['resume', 'a'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`pid ${pid}`),
    });
    await box.ok('kill', 'a');
    expect(isRunningPid(pid)).toBe(false);
    expect((await box.json('resume', 'a')).instance).not.toBe(first.instance);
  },
);

test('a stored pid that another process now has is neither listed nor killed', async () => {
  const box = new Sandbox();
  const { id } = await box.spawn('a');
  await box.ok('broker', 'stop');
  const other = await new Sandbox().spawn('other');
  const file = join(box.home.state, 'agents', `${id}.json`);
  const content = JSON.parse(readFileSync(file, 'utf8'));
  content.data.process.pid = other.pid;
  writeFileSync(file, JSON.stringify(content));
  expect(await box.agent('a')).toMatchObject({ status: 'gone', pid: null });
  await box.ok('kill', 'a');
  expect(isRunningPid(other.pid)).toBe(true);
});

test('agents that die of a hang-up just before the broker are gone, not exited', async () => {
  const box = new Sandbox();
  const { pid } = await box.spawn('a');
  const broker = await box.json('broker', 'status');
  process.kill(pid, 'SIGHUP');
  await expect.poll(() => clientOf(box).call('list', {})).toMatchObject([{ status: 'exited' }]);
  process.kill(broker.pid, 'SIGTERM');
  await ended(broker.pid);
  expect(await statuses(box)).toEqual({ a: 'gone' });
});

test('an open pane does not type into the resumed instance', async () => {
  const box = new Sandbox();
  const { link, notices } = drive(box, await box.spawn('a', ['cat']));
  await expect.poll(() => link.state.phase).toBe('live');
  await box.ok('kill', 'a');
  await box.ok('resume', 'a');
  await expect.poll(() => notices).toEqual(['refused']);
  expect(link.write('x')).toBe(false);
});
