import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BrokerClient } from '../../src/client/broker-client';
import { localTransport } from '../../src/client/local-broker';
import { AGENTS_BIN, Sandbox } from '../support/sandbox';

async function withAgent(command = ['cat']) {
  const box = new Sandbox();
  await box.spawn('a', command);
  const report = (...args) => box.ok('report', 'a', ...args);
  const status = async () => (await box.agent('a')).status;
  const outcome = async (...args) => {
    const { code, stdout } = await box.run([...args, '--json']);
    return { code, ...JSON.parse(stdout) };
  };
  return { box, report, status, outcome };
}

test('reports give the status, and done lasts until the result is read', async () => {
  const { box, report, status, outcome } = await withAgent();
  expect(await outcome('result', 'a')).toEqual({ code: 3, answer: null });
  await report('start', '--turn', '1');
  expect(await status()).toBe('working');
  expect(await outcome('wait', 'a', '--timeout', '0.1')).toMatchObject({
    code: 3,
    outcome: 'timeout',
  });

  await report('blocked', '--turn', '1');
  expect(await status()).toBe('blocked');
  expect(await outcome('wait', 'a')).toMatchObject({ code: 3, outcome: 'blocked', answer: null });
  await box.ok('keys', 'a', 'y', 'Enter');
  await report('tool', '--turn', '1');

  const waiting = outcome('wait', 'a');
  await report('stop', '--turn', '1', '--answer', 'two\nlines');
  expect(await waiting).toEqual({ code: 0, outcome: 'done', answer: 'two\nlines', screen: 'y\ny' });
  expect(await status()).toBe('done');
  expect(await box.ok('result', 'a')).toBe('two\nlines\n');
  expect(await status()).toBe('idle');
  expect(await box.ok('wait', 'a', '--timeout', '0')).toBe('two\nlines\n');
});

test("a person's Enter withdraws the answer only when it submits something", async () => {
  const { box, report, outcome } = await withAgent(['bash', '--norc']);
  await expect.poll(() => box.agent('a')).toMatchObject({ composer: 'empty' });
  await report('stop', '--turn', '1', '--answer', 'old');
  await box.ok('keys', 'a', 'Enter');
  await box.ok('keys', 'a', '--literal', 'echo $((6 * 7))');
  expect(await box.ok('result', 'a')).toBe('old\n');

  await box.ok('keys', 'a', 'Enter');
  await report('stop', '--turn', '1', '--answer', 'old');
  expect(await outcome('result', 'a')).toEqual({ code: 3, answer: null });
  await report('stop', '--turn', '2', '--answer', 'new');
  expect(await box.ok('result', 'a')).toBe('new\n');
});

test('with no reports, a wait lasts as long as the command, and the screen is no answer', async () => {
  const { box, status, outcome } = await withAgent(['bash', '--norc']);
  await expect.poll(() => box.agent('a')).toMatchObject({ composer: 'empty' });
  await box.ok('keys', 'a', 'sleep 2; echo $((6 * 7))', 'Enter');
  expect(await outcome('wait', 'a')).toEqual({
    code: 0,
    outcome: 'quiet',
    answer: null,
    screen: expect.stringContaining('42'),
  });
  expect(await status()).toBe('idle');
});

test('OSC 7501 closes a turn that sends no stop, and a late stop still answers it', async () => {
  const say = (state) => String.raw`print "\e]7501;state=${state}\e\\"`;
  const script = `$| = 1; ${say('idle')}; <>; ${say('working')}, "busy"; sysread STDIN, $_, 1; ${say('idle')}; <>`;
  const { box, report, status, outcome } = await withAgent(['perl', '-e', script]);
  await box.ok('keys', 'a', 'Enter');
  await box.shows('a', 'busy');
  await report('start', '--turn', '1');
  await box.ok('keys', 'a', 'x', 'C-d');
  expect(await outcome('wait', 'a')).toMatchObject({ outcome: 'done', answer: null });
  expect(await status()).toBe('done');
  await report('stop', '--turn', '1', '--answer', 'late');
  expect(await box.ok('result', 'a')).toBe('late\n');
});

test("a shell's prompt closes the turn of a command that was interrupted", async () => {
  const { box, outcome } = await withAgent(['bash', '--norc']);
  await expect.poll(() => box.agent('a')).toMatchObject({ composer: 'empty' });
  await box.ok('send', 'a', 'echo $((6 * 7)); sleep 600');
  await box.shows('a', '42');
  await expect.poll(() => box.agent('a')).toMatchObject({ status: 'working', composer: 'none' });
  await box.ok('report', 'a', 'start', '--turn', '1');
  await box.ok('keys', 'a', 'C-c');
  expect(await outcome('wait', 'a')).toMatchObject({ outcome: 'done', answer: null });
});

test('a wait is for the prompt given to spawn, and for a message that was queued before it', async () => {
  const box = new Sandbox();
  mkdirSync(box.home.state);
  writeFileSync(box.home.configFile, '[kinds.caps]\ncommand = "reporter"\nprompt = "^ask> "');
  const reporter = ['node', join(AGENTS_BIN, '../../test/support/reporter.js')];
  await box.spawn('a', reporter, ['--prompt', 'first']);
  expect(await box.ok('wait', 'a')).toBe('FIRST\n');

  await box.ok('send', 'a', 'slow');
  const client = new BrokerClient(localTransport(box.home));
  const earlier = client.call('wait', { agent: { name: 'a' }, timeoutMs: 15_000 });
  expect((await box.run(['send', 'a', 'queued'])).code).toBe(3);
  const later = box.ok('wait', 'a');
  await box.ok('ls');
  writeFileSync(join(box.env.HOME, 'go'), '');
  expect(await later).toBe('QUEUED\n');
  expect(await earlier).toMatchObject({ answer: 'SLOW' });
});

test.each([[['kill', 'a']], [['rm', 'a']], [['broker', 'stop']]])(
  'a waiter settles on %j',
  async (command) => {
    const { box, report } = await withAgent();
    await report('start');
    const client = new BrokerClient(localTransport(box.home));
    const waiting = client.call('wait', { agent: { name: 'a' }, timeoutMs: 15_000 });
    // Requests are served in order, so the wait has begun once this is answered.
    await client.call('list', {});
    await box.ok(...command);
    expect(await waiting).toMatchObject({ outcome: 'exited', answer: null });
  },
);

test('an agent reports under its old name after a rename, and cannot wait for itself', async () => {
  const script = `read _; "$0" "$1" report "$AGENTS_NAME" stop --answer mine; "$0" "$1" wait b; cat`;
  const { box } = await withAgent(['sh', '-c', script, process.execPath, AGENTS_BIN]);
  await box.ok('rename', 'a', 'b');
  await box.ok('keys', 'b', 'Enter');
  await box.shows('b', 'cannot wait for itself');
  expect(await box.ok('result', 'b')).toBe('mine\n');
});

test('the answer outlasts the broker, unless it had been withdrawn', async () => {
  const { box, report } = await withAgent();
  await box.spawn('b', ['cat']);
  await report('stop', '--answer', 'kept');
  await box.ok('report', 'b', 'stop', '--answer', 'withdrawn');
  await box.ok('keys', 'b', 'next', 'Enter');
  await box.ok('broker', 'stop');
  expect(await box.ok('result', 'a')).toBe('kept\n');
  expect((await box.run(['result', 'b'])).code).toBe(3);
});

test('a bad report is refused with its cause, and changes nothing', async () => {
  const { box, status } = await withAgent();
  for (const [args, code, cause] of [
    [['a', 'finish'], 2, 'start, tool, blocked, stop'],
    [['a', 'start', '--answer', 'x'], 2, '--answer goes with stop'],
    [['a', 'start', '--session', '--yolo'], 2, 'an id is 1 to 128'],
    [['nobody', 'start'], 1, 'no agent named nobody'],
  ]) {
    const stderr = expect.stringContaining(cause);
    expect(await box.run(['report', ...args])).toMatchObject({ code, stderr });
  }
  expect(await status()).toBe('idle');
});
