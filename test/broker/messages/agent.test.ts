import { describe, expect, test } from 'vitest';
import { crashBroker } from '../../support/processes';
import { Desk } from '../../support/desk';
import { gets, inMidDelivery, logged, TOY, toyBox } from '../../support/toy-desk';

test('an agent gets the name of the sender, no command and a closing space, unless raw', async () => {
  const box = toyBox();
  const desk = await Desk.open(box, TOY);
  await box.spawn('lead');
  await desk.deliver('plain');
  await desk.deliver('/exit');
  await desk.deliver('exit');
  const fromLead = { env: { AGENTS_NAME: 'lead' } };
  await box.run(['send', 'a', '!rm x', '--timeout', '60'], fromLead);
  await box.run(['send', 'a', '/raw', '--raw', '--timeout', '60'], fromLead);
  await desk.deliver('a\x1b[201~\rb\x03');
  const prompts = ['plain ', '[message] /exit ', '[message] exit ', '[from lead] !rm x ', '/raw'];
  await gets(box, ...prompts, 'a\nb ');
});

test('prose for an agent that has exited to its shell is held until the agent is back', async () => {
  const box = toyBox();
  const desk = await Desk.open(box);
  await desk.deliver(TOY.join(' '));
  await desk.reaches({ kind: 'toy', composer: 'empty' });
  await desk.draft('/exit');
  const early = await desk.hold('touch early', /draft/);
  await desk.press('Enter');
  await desk.reaches({ kind: 'shell', composer: 'empty', gate: 'shut' });
  const late = await desk.hold('touch late', /toy has exited/);
  expect((await desk.message(early)).reason).toMatch(/toy has exited/);

  await desk.deliver(TOY.join(' '), { raw: true });
  await desk.ends(late);
  await gets(box, '/exit', 'touch early ', 'touch late ');
});

test('a command for a shell does not go to an agent that starts in it', async () => {
  const box = toyBox();
  const desk = await Desk.open(box);
  await desk.type(TOY.join(' '));
  await desk.reaches({ composer: 'draft' });
  const id = await desk.hold('make clean', /draft/);
  await desk.press('Enter');
  await desk.reaches({ kind: 'toy', composer: 'empty' });
  await desk.deliver('hello');
  expect(await desk.message(id)).toMatchObject({
    state: 'held',
    reason: expect.stringMatching(/addressed to shell/),
  });
  await gets(box, 'hello ');
});

test('spawn --prompt reaches the agent behind a launcher', async () => {
  const box = toyBox();
  const command = ['sh', '-c', `until [ -e go ]; do sleep 0.05; done; exec ${TOY.join(' ')}`];
  expect(await box.spawn('a', command, ['--prompt', 'begin'])).toMatchObject({ held: 1 });
  await box.spawn('b', ['touch', 'go']);
  await gets(box, 'begin ');
});

test('two senders that wait each get their own answer, and a held message withdraws none', async () => {
  const box = toyBox();
  const desk = await Desk.open(box, TOY);
  const answers = ['one', 'two', 'three'].map((word) =>
    box.ok('send', 'a', `say ${word}`, '--wait'),
  );
  expect(await Promise.all(answers)).toEqual(['one\n', 'two\n', 'three\n']);

  expect(await box.json('send', 'a', 'say last', '--wait')).toMatchObject({ answer: 'last' });
  await desk.deliver('left as a draft', { noEnter: true });
  const timedOut = await box.run(['send', 'a', 'say no', '--wait', '--timeout', '0.2', '--json']);
  expect(timedOut.code).toBe(3);
  expect(JSON.parse(timedOut.stdout)).toMatchObject({ state: 'held', answer: null });
  expect(await box.json('result', 'a')).toEqual({ answer: 'last' });
});

describe('between the paste and the Enter', () => {
  test("a person's keys wait, and follow in order", async () => {
    const { box, desk, proceed } = await inMidDelivery('LATE');
    for (const keys of ['m', 'ine', '\r', 'next']) await desk.type(keys);
    expect(await desk.message('first')).toMatchObject({ state: 'delivering' });
    expect((await box.run(['cancel', 'first'])).code).toBe(1);
    proceed();
    await gets(box, 'LATE ', 'mine');
    await desk.reaches({ draft: 'next' });
  });

  test('a dialog gets no Enter, and none of the keys that were typed before it showed', async () => {
    const { box, desk, proceed } = await inMidDelivery('ASK');
    await desk.type('y');
    await desk.press('Enter');
    proceed();
    expect((await desk.ends('first', 'unconfirmed')).reason).toMatch(/Enter was not pressed/);
    await expect.poll(async () => (await desk.call('get')).notice).toMatch(/keys/);
    await expect
      .poll(
        async () => {
          if (logged(box, 'answer').length === 0) await desk.type('n');
          return logged(box, 'answer');
        },
        { interval: 1000 },
      )
      .toEqual(['n']);

    // The message is still on the line, and the Enter would have sent it with the "y".
    await desk.reaches({ draft: expect.stringMatching(/^ASK y/) });
    await expect.poll(async () => (await desk.call('get')).notice).toMatch(/dropped/);
    expect(logged(box, 'prompt')).toEqual([]);
  });

  test('a crash leaves the message unconfirmed, and only a person sends it again', async () => {
    const { box, desk } = await inMidDelivery('LATE');
    await desk.call('send', { id: 'second', text: 'behind it' });
    await crashBroker(box);
    expect(await box.json('inbox')).toMatchObject([{ state: 'unconfirmed' }, { state: 'held' }]);
    await box.ok('resume', 'a');
    await gets(box, 'behind it ');
    expect(logged(box, 'paste')).toHaveLength(1);

    await box.ok('resend', 'first');
    await expect.poll(() => logged(box, 'paste')).toHaveLength(2);
    process.kill((await desk.call('get')).pid, 'SIGUSR2');
    await gets(box, 'behind it ', 'LATE ');
  });
});

test('text that the input line keeps is unconfirmed, and Enter is pressed only once', async () => {
  const box = toyBox();
  await Desk.open(box, TOY);
  const { code, stdout } = await box.run(['send', 'a', 'STUCK', '--json']);
  expect([code, JSON.parse(stdout).state]).toEqual([3, 'unconfirmed']);
  expect(logged(box, 'stuck')).toEqual(['STUCK ']);
});
