import { expect, test } from 'vitest';
import { crashBroker } from '../../support/processes';
import { Sandbox } from '../../support/sandbox';
import { Desk } from '../../support/desk';
import { gets, TOY, toyBox } from '../../support/toy-desk';

/** The toy is in a turn that only a report ends, with a follow-up of the same sender behind it. */
async function inTurn() {
  const box = toyBox();
  const desk = await Desk.open(box, TOY);
  const { id: first } = await desk.deliver('fix it');
  await desk.call('report', { event: 'start', turn: '1' });
  const followUp = await desk.hold('commit it', /working/);
  return { box, desk, first, followUp };
}

test("a failed turn pauses its sender's follow-ups, and holds up neither a retry nor others", async () => {
  const { box, desk, first, followUp } = await inTurn();
  const other = await desk.hold('from elsewhere', /earlier/, { from: 'b' });
  const waiting = desk.call('wait', { message: first, timeoutMs: 15_000 });
  await desk.call('report', { event: 'failed', turn: '1', reason: 'rate limit' });
  expect(await waiting).toMatchObject({ outcome: 'done', failure: 'rate limit', answer: null });
  await desk.ends(other);
  const paused = {
    state: 'held',
    paused: true,
    reason: expect.stringMatching(/rate limit.*continue a/),
  };
  expect(
    await desk.call('follow', { id: followUp, until: 'stranded', timeoutMs: 15_000 }),
  ).toMatchObject(paused);
  expect(await desk.call('get')).toMatchObject({ paused: 1, needsYou: true });

  await desk.deliver('try again');
  await desk.call('continue', { from: 'b' });
  expect(await desk.message(followUp)).toMatchObject(paused);
  await desk.call('continue');
  await gets(box, 'fix it ', '[from b] from elsewhere ', 'try again ', 'commit it ');
});

test.each([
  ['a crash', crashBroker, /lost/],
  ['a stop', (box) => box.ok('broker', 'stop'), /stopped/],
])(
  'a turn that %s has cut short is a failure, and its follow-up stays paused',
  async (_, end, why) => {
    const { box, desk, followUp } = await inTurn();
    await end(box);
    const failed = {
      failure: expect.stringMatching(why),
      needsYou: true,
      paused: 1,
      task: 'fix it',
    };
    expect(await box.agent('a')).toMatchObject(failed);
    await box.ok('resume', 'a');
    await desk.reaches({ composer: 'empty', gate: 'shut' });
    expect(await box.agent('a')).toMatchObject(failed);
    await desk.call('continue');
    await desk.ends(followUp);
    expect(await box.agent('a')).toMatchObject({ failure: null, task: 'commit it', turns: 2 });
  },
);

test('a process fails by its own exit code or a signal from outside, but not by kill or Ctrl+C', async () => {
  const box = new Sandbox();
  await box.spawn('good', ['true']);
  await box.spawn('bad', ['sh', '-c', 'exit 3']);
  const waits = ['sh', '-c', 'echo ready; exec sleep 600'];
  const { pid } = await box.spawn('shot', waits);
  for (const name of ['killed', 'stopped']) await box.spawn(name, waits);
  process.kill(pid, 'SIGKILL');
  await box.ok('kill', 'killed');
  await box.shows('stopped', 'ready');
  await box.ok('keys', 'stopped', 'C-c');
  const fine = { status: 'exited', failure: null, needsYou: false };
  const failed = (why) => ({
    status: 'exited',
    failure: expect.stringMatching(why),
    needsYou: true,
  });
  await expect
    .poll(() => box.json('ls'))
    .toMatchObject([fine, failed(/code 3/), failed(/SIGKILL/), fine, fine]);
});

test('done and failed outlast the broker, until somebody has looked', async () => {
  const box = new Sandbox();
  await box.spawn('a', ['cat']);
  await box.spawn('b', ['sh', '-c', 'exit 3']);
  await box.ok('report', 'a', 'stop', '--answer', '\nAll green.\nDetails follow.');
  await box.run(['wait', 'b']);
  await box.ok('broker', 'stop');
  await box.ok('resume', 'a');
  const unseen = [{ status: 'done', needsYou: true, summary: 'All green.' }, { needsYou: true }];
  await box.ok('keys', 'a', 'x');
  await expect.poll(() => box.json('ls')).toMatchObject(unseen);
  for (const name of ['a', 'b']) await box.run(['result', name]);
  await box.ok('broker', 'stop');
  expect(await box.json('ls')).toMatchObject([{ needsYou: false }, { needsYou: false }]);
});
