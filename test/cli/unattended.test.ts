// What a person who has walked away, or their script, gets: history, events, failures and waits.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { clientOf } from '../support/clients';
import { addBox } from '../support/local-box';
import { needs } from '../support/programs';
import { releasedBin } from '../support/released';
import { AGENTS_BIN, Sandbox } from '../support/sandbox';

const REPORTER = ['node', fileURLToPath(new URL('../support/reporter.js', import.meta.url))];
const KINDS = '[kinds.caps]\ncommand = "reporter"\nprompt = "^ask> "\n';

function configured(config = '') {
  const box = new Sandbox();
  mkdirSync(box.home.state);
  writeFileSync(box.home.configFile, KINDS + config);
  return box;
}

const report = (box, name, event, more = {}) =>
  clientOf(box).call('report', { agent: { name }, event, ...more });

async function takeTurn(box, name, turn) {
  await report(box, name, 'start', { turn: `t${turn}`, prompt: `prompt ${turn}` });
  await report(box, name, 'stop', { turn: `t${turn}`, answer: `answer ${turn}` });
}

/** Drops a command's link to its box, and keeps it from making another until the work is done. */
async function duringOutage(child, work) {
  needs('pgrep');
  child.kill('SIGSTOP');
  const links = execFileSync('pgrep', ['-P', String(child.pid)], { encoding: 'utf8' });
  for (const pid of links.trim().split('\n')) process.kill(Number(pid), 'SIGKILL');
  await work().finally(() => child.kill('SIGCONT'));
}

test('a failure is a result: it ends waits, pauses what follows, runs a command, and is in the log', async () => {
  const box = configured('[on]\nfailed = ["sh", "-c", "cat >> called"]\n');
  await Promise.all(['a', 'b'].map((name) => box.spawn(name, REPORTER)));
  const json = async (...args) => {
    const { code, stdout } = await box.run([...args, '--json']);
    return [code, JSON.parse(stdout)];
  };
  const hello = await box.json('send', 'a,b', 'hello', '--wait');
  expect(hello).toMatchObject([
    { agent: 'a', answer: 'HELLO' },
    { agent: 'b', answer: 'HELLO' },
  ]);

  const failing = await box.json('send', 'a', 'slow fail', '--queue');
  const follower = box.start(['send', 'a', 'now commit', '--wait']);
  await expect.poll(() => clientOf(box).call('inbox', { agent: { name: 'a' } })).toHaveLength(3);
  await expect.poll(() => box.agent('a')).toMatchObject({ status: 'working', held: 1 });
  expect(await json('wait', 'a', 'b', '--any')).toEqual([
    0,
    [{ agent: 'b', outcome: 'done', answer: 'HELLO' }],
  ]);
  expect(await json('wait', 'a', 'b', '--timeout', '0.1')).toMatchObject([3, [{ agent: 'b' }]]);
  writeFileSync(join(box.env.HOME, 'go'), '');
  expect(await follower.done).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/paused.*it was told to.*agents continue a/),
  });
  const failed = { outcome: 'failed', answer: null, failure: 'it was told to' };
  expect(await json('wait', 'a', 'b')).toMatchObject([
    1,
    [{ agent: 'a', ...failed }, { outcome: 'done' }],
  ]);
  const terminal = box.terminal(['ls', '--status', 'failed']);
  await terminal.waitFor(/a +caps +✗ failed .*it was told to/);
  await expect
    .poll(() => JSON.parse(readFileSync(join(box.env.HOME, 'called'), 'utf8')))
    .toMatchObject({ type: 'failed', agent: 'a', host: 'local', failure: failed.failure });

  expect(await json('answer', 'a', '1')).toEqual([3, {}]);
  await box.ok('continue', 'a');
  expect(await box.ok('wait', 'a')).toBe('NOW COMMIT\n');
  await box.ok('rename', 'a', 'api');
  await box.ok('rm', 'b');
  await box.ok('broker', 'stop');
  expect(await box.json('log', 'api')).toMatchObject([
    {
      agent: 'api',
      host: 'local',
      turn: 1,
      message: hello[0].id,
      prompt: 'hello',
      outcome: 'done',
    },
    { turn: 2, message: failing.id, ...failed },
    { turn: 3, answer: 'NOW COMMIT' },
  ]);
  expect(await box.ok('log', 'b', '--grep', 'ell')).toMatch(
    /^b #1 +done .*\n +> hello\n +HELLO\n$/,
  );
  expect(await box.ok('result', 'api', '--message', hello[0].id)).toBe('HELLO\n');
  expect((await box.run(['result', 'api', '--message', hello[1].id])).code).toBe(1);
  expect((await box.run(['log', 'never'])).code).toBe(1);
});

test('events and the log come from every host, with no gap and no double after an outage', async () => {
  const laptop = new Sandbox();
  const far = await addBox(laptop, 'far');
  await Promise.all([laptop, far].map((each) => each.spawn('a', ['cat'])));
  await takeTurn(far, 'a', 1);
  const listener = spawn(process.execPath, [AGENTS_BIN, 'events', '--since', '1h'], {
    env: laptop.env,
  });
  onTestFinished(() => void listener.kill('SIGKILL'));
  const events = [];
  createInterface(listener.stdout).on('line', (line) => events.push(JSON.parse(line)));
  const answers = (of) =>
    events.filter(({ host, type }) => host === of && type === 'done').map(({ answer }) => answer);

  await takeTurn(far, 'a', 2);
  await expect.poll(() => answers('far')).toHaveLength(2);
  await duringOutage(listener, () => takeTurn(far, 'a', 3));
  await laptop.ok('broker', 'stop');
  await laptop.spawn('b', ['cat']);
  await takeTurn(laptop, 'b', 4);
  await takeTurn(far, 'a', 5);
  await expect
    .poll(() => [answers('local'), answers('far')])
    .toEqual([['answer 4'], [1, 2, 3, 5].map((n) => `answer ${n}`)]);
  for (const host of ['local', 'far']) {
    const own = events.filter((event) => event.host === host);
    expect(own.map(({ seq }) => seq)).toEqual(own.map((_, i) => i + 1));
    expect(own[0]).toMatchObject({ type: 'spawned', agent: 'a', at: expect.any(Number) });
  }
  listener.kill('SIGINT');
  expect(await once(listener, 'exit')).toEqual([0, null]);
  expect(await laptop.json('log', '--grep', 'PROMPT', '--last', '2')).toMatchObject([
    { agent: 'b', host: 'local', turn: 1 },
    { agent: 'a', host: 'far', turn: 4 },
  ]);
  expect(await laptop.json('log', 'a@far', '--since', '0')).toEqual([]);
});

test('send --wait still gets its answer after an outage in which 40 turns have passed', async () => {
  const laptop = new Sandbox();
  const far = await addBox(laptop, 'far', configured());
  await far.spawn('a', REPORTER);
  const latest = () => clientOf(far).call('get', { agent: { name: 'a' } });
  const { child, done } = laptop.start(['send', 'a@far', 'slow', '--wait', '--json']);
  await expect.poll(latest).toMatchObject({ task: 'slow', held: 0 });
  await duringOutage(child, async () => {
    writeFileSync(join(far.env.HOME, 'go'), '');
    await expect.poll(latest).toMatchObject({ summary: 'SLOW' });
    for (let turn = 0; turn < 40; turn++) await takeTurn(far, 'a', turn);
  });
  const { code, stdout } = await done;
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { state: 'delivered', answer: 'SLOW' }]);
});

test('the released client lists and waits on a broker with failed agents', async () => {
  const box = new Sandbox();
  await box.spawn('crashed', ['sh', '-c', 'exit 3']);
  await box.spawn('a', ['cat']);
  await report(box, 'a', 'start');
  await report(box, 'a', 'failed', { reason: 'rate limit' });
  await expect.poll(() => box.json('ls', '--status', 'failed')).toHaveLength(2);

  box.bin = releasedBin();
  expect(await box.json('ls')).toMatchObject([
    { status: 'exited', exitCode: 3 },
    { status: 'done' },
  ]);
  expect(await box.json('wait', 'a')).toMatchObject({ outcome: 'done', answer: null });
  // Its TUI checks the list against its own schemas, and would drop all of it for one unknown value.
  await box.terminal(['tui']).waitFor(/crashed.*exited 3.* a .*done/);
});

test('this client works with the released broker, and says what that cannot do', async () => {
  const box = new Sandbox();
  box.bin = releasedBin();
  await box.spawn('a', ['cat']);
  box.bin = AGENTS_BIN;
  await box.spawn('b', ['cat']);
  for (const name of ['a', 'b']) await takeTurn(box, name, 1);
  expect(await box.agent('a')).toMatchObject({ status: 'done', failure: null, conflictsWith: [] });
  expect(await box.json('wait', 'a', 'b')).toMatchObject([
    { answer: 'answer 1' },
    { answer: 'answer 1' },
  ]);
  await box.terminal(['ls']).waitFor(/b +unknown +✓ done/);
  const lacking = [['log'], ['answer', 'a', '1'], ['report', 'a', 'failed']];
  for (const { code, stderr } of await Promise.all(lacking.map((args) => box.run(args))))
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/^agents: .*too old.*agents broker restart"\n$/),
    ]);
});
