import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MAX_HELD_MESSAGES, MAX_MESSAGE_BYTES } from '../../../src/protocol/limits';
import { Sandbox } from '../../support/sandbox';
import { Desk } from '../../support/desk';

async function withDraft() {
  const box = new Sandbox();
  const desk = await Desk.open(box);
  await desk.draft('half');
  return { box, desk };
}

test('send, inbox, explain and cancel give their fields and exit codes', async () => {
  const { box, desk } = await withDraft();
  const sent = await box.run(['send', 'a', 'echo held', '--json']);
  const { id } = JSON.parse(sent.stdout);
  const reason = 'the input line holds a draft';
  expect(sent.code).toBe(3);
  expect(JSON.parse(sent.stdout)).toEqual({ id, state: 'held', reason, answer: null });
  expect(await box.agent('a')).toMatchObject({ held: 1, hold: { reason, escalated: false } });
  expect(await box.ok('explain', 'a')).toMatch(/shut: the input line holds a draft[^]*│\$ half/);

  await box.ok('rename', 'a', 'b');
  const listed = { id, agent: 'b', text: 'echo held', state: 'held', reason };
  expect(await box.json('inbox', 'b')).toMatchObject([listed]);
  expect(await box.ok('inbox')).toMatch(new RegExp(`${id} +b +held +echo held +${reason}`));
  expect((await box.run(['resend', id])).code).toBe(1);
  expect(await box.json('cancel', id)).toMatchObject({ id, state: 'cancelled' });
  expect(await box.agent('b')).toMatchObject({ held: 0, hold: null });

  desk.agent = { name: 'b' };
  await desk.press('C-u');
  const next = await box.json('send', 'b', 'echo next', '--timeout', '60');
  expect(next).toEqual({ id: next.id, state: 'delivered', reason: null, answer: null });
  await desk.shows(/^\$ echo next\nnext\n\$\s*$/);
  for (const unknown of [next.id, 'nosuch']) {
    expect((await box.run(['cancel', unknown])).code).toBe(1);
  }
});

test('a message is on the disk when send answers, and waits through a restart', async () => {
  const { box, desk } = await withDraft();
  const id = await desk.hold('echo survived', /draft/);
  const file = join(box.home.state, 'messages', `${id}.json`);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject({ version: 1 });

  await box.ok('broker', 'stop');
  expect(await box.agent('a')).toMatchObject({ status: 'gone', held: 1 });
  await box.ok('resume', 'a');
  await desk.shows(/^survived$/m);
});

test('the same id twice is one message, also once it has been delivered', async () => {
  const { desk } = await withDraft();
  const send = () => desk.call('send', { id: 'once', text: 'echo once' });
  await Promise.all([send(), send()]);
  await desk.press('C-u');
  await desk.ends('once');
  expect(await send()).toMatchObject({ state: 'delivered' });
  await desk.deliver('echo end');
  await desk.shows(/^\$ echo once\nonce\n\$ echo end\nend/);
});

test('rm cancels the queue, and tells a sender who waits', async () => {
  const { box, desk } = await withDraft();
  const sender = box.start(['send', 'a', 'echo never', '--wait', '--json']);
  await desk.reaches({ held: 1 });
  await box.ok('rm', 'a');
  const { code, stdout } = await sender.done;
  expect([code, JSON.parse(stdout).state]).toEqual([1, 'cancelled']);
  expect(await box.spawn('a')).toMatchObject({ held: 0 });
});

test('a sender who waits is told when the agent exits, and when the broker stops', async () => {
  const { box, desk } = await withDraft();
  const sender = box.start(['send', 'a', 'echo never', '--wait', '--json']);
  await desk.reaches({ held: 1 });
  await box.ok('kill', 'a');
  const { code, stdout } = await sender.done;
  expect([code, JSON.parse(stdout).state]).toEqual([3, 'held']);

  const patient = box.start(['send', 'a', 'echo later', '--timeout', '10m']);
  await desk.reaches({ held: 2 });
  await box.ok('broker', 'stop');
  const lost = await patient.done;
  expect([lost.code, lost.stderr]).toEqual([
    1,
    expect.stringMatching(/Message \w+ may have arrived/),
  ]);
});

test('a long hold is escalated with its reason, and time forces nothing', async () => {
  const box = new Sandbox();
  mkdirSync(box.env.AGENTS_HOME);
  writeFileSync(join(box.env.AGENTS_HOME, 'config.toml'), 'escalate_after = 0.5\n');
  const desk = await Desk.open(box);
  await desk.draft('half');
  await desk.hold('echo late', /draft/);
  const hold = { reason: 'the input line holds a draft', escalated: true };
  await expect.poll(() => desk.call('get')).toMatchObject({ held: 1, hold });
  await desk.reaches({ draft: 'half' });
});

test('stdin may have a BOM and CRLF, and bad text is refused before anything is stored', async () => {
  const { box } = await withDraft();
  const send = (input) => box.run(['send', 'a', '-'], { input });
  const longest = 'é'.repeat(MAX_MESSAGE_BYTES / 2);
  for (const input of ['\ufeffone\r\ntwo\r\n', longest, '"\\'.repeat(MAX_MESSAGE_BYTES / 2)]) {
    expect((await send(input)).code).toBe(3);
  }
  expect(await send(`${longest}x`)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/256 KiB/),
  });
  expect(await send(Buffer.from([0xff]))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/UTF-8/),
  });
  expect((await send(' \n')).code).toBe(2);
  expect((await box.run(['send', 'a', 'x', '--wait', '--no-enter'])).code).toBe(2);
  expect((await box.run(['send', 'nobody', 'x'])).code).toBe(1);
  expect((await box.run(['spawn', 'b', '--prompt', '', '--', 'cat'])).code).toBe(2);
  expect(await box.agent('b')).toBeUndefined();
  const texts = (await box.json('inbox')).map(({ text }) => text);
  expect([texts.length, texts[0], texts[1]]).toEqual([3, 'one\ntwo', longest]);
});

test('a queue has a limit, and messages that have left it are pruned', async () => {
  const { box, desk } = await withDraft();
  const send = (n) => desk.call('send', { id: `m${n}`, text: `echo ${n}` });
  for (let n = 0; n < MAX_HELD_MESSAGES; n += 20) {
    await Promise.all(Array.from({ length: 20 }, (_, offset) => send(n + offset)));
  }
  const refused = await box.run(['send', 'a', 'one too many']);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/1000 messages held/) });

  await box.ok('rm', 'a');
  expect(await box.json('inbox')).toHaveLength(250);
  await expect.poll(() => readdirSync(join(box.home.state, 'messages')).length).toBe(250);
});
