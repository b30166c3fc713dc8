// What was written to an input line counts, whatever the screen shows.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BASH, Sandbox } from '../../support/sandbox';
import { Desk } from '../../support/desk';
import { gets, TOY, toyBox } from '../../support/toy-desk';

const inHome = ({ env }, name) => join(env.HOME, name);
const ran = (box, ...lines) =>
  expect
    .poll(() => (existsSync(inHome(box, 'log')) ? readFileSync(inHome(box, 'log'), 'utf8') : ''))
    .toBe(lines.map((line) => `${line}\n`).join(''));

/** Stops the program, and gives what lets it go on. */
async function stall(desk) {
  const { pid } = await desk.call('get');
  let isStopped = process.kill(pid, 'SIGSTOP');
  const proceed = () => void (isStopped &&= !process.kill(pid, 'SIGCONT'));
  onTestFinished(proceed);
  return proceed;
}

test('a paste that a stalled shell has not drawn holds a resend and the messages behind it', async () => {
  const box = new Sandbox();
  const desk = await Desk.open(box);
  const proceed = await stall(desk);
  for (const id of ['one', 'two', 'three'])
    await desk.call('send', { id, text: `echo ${id} >>log` });
  await desk.ends('one', 'unconfirmed');
  await desk.call('resend', { id: 'one' });
  await desk.reaches({
    gate: 'shut',
    reason: expect.stringMatching(/not drawn.*Ctrl\+C/),
    held: 3,
  });

  proceed();
  await desk.reaches({ gate: 'shut', draft: 'echo one >>log', held: 3 });
  await desk.press('C-c');
  await ran(box, 'two', 'three', 'one');
});

test("a person's keys that a stalled agent has not drawn hold a message, however long ago", async () => {
  const box = toyBox();
  const desk = await Desk.open(box, TOY);
  const proceed = await stall(desk);
  await desk.type('half a thought');
  const id = await desk.hold('hello', /draft that is not drawn/);
  proceed();
  await desk.reaches({ draft: 'half a thought', held: 1 });
  await desk.press('Enter');
  await desk.ends(id);
  await gets(box, 'half a thought', 'hello ');
});

test.each([
  ['a draft', 'echo mine >>log', ['Enter'], ['mine', 'ours']],
  ['what is left of one', 'echo mine >>logs\x7f', ['C-u', 'Enter'], ['ours']],
])(
  "in dash, a job's output that ends like the prompt does not hide %s",
  async (_, keys, end, lines) => {
    const box = new Sandbox();
    const desk = await Desk.open(box, ['dash']);
    await desk.deliver(`(until [ -e go ]; do sleep 0.05; done; printf '\\njob done\\n$ ') &`);
    await desk.reaches({ gate: 'open' });
    await desk.type(keys);
    await desk.reaches({ draft: 'echo mine >>log' });
    writeFileSync(inHome(box, 'go'), '');
    await desk.shows(/job done\n\$/);
    const id = await desk.hold('echo ours >>log', /draft/);
    await desk.press(...end);
    await desk.ends(id);
    await ran(box, ...lines);
  },
);

test.each([
  ['bash', BASH],
  ['zsh', ['zsh', '-f']],
])('spaces behind the caret hold a message in %s, until Ctrl+C', async (_, command) => {
  const desk = await Desk.open(new Sandbox(), command);
  await desk.type('  \x01');
  const id = await desk.hold(': after', /draft/);
  await desk.press('C-c');
  await desk.ends(id);
});

test('vi motions on an empty line hold nothing', async () => {
  const box = new Sandbox();
  const desk = await Desk.open(box, [...BASH, '-o', 'vi']);
  await desk.draft('echo no');
  await desk.press('Escape');
  await desk.type('0dd');
  await desk.type('0li');
  await desk.deliver('echo yes >>log');
  await ran(box, 'yes');
});

test.each([
  ['bash', BASH, `read -e -p "$1" it`],
  ['zsh', ['zsh', '-f'], `it=; vared -p "$1" it`],
])(
  "a question that a function asks through %s's line editor gets no message",
  async (_, command, ask) => {
    const box = new Sandbox();
    const questions = ['Deploy to > ', 'env> ', 'Budget in $ '];
    const functions = questions.map(
      (text, n) => `ask${n}() { set -- '${text}'; ${ask}; echo "=$it" >>log; }`,
    );
    writeFileSync(inHome(box, 'functions'), functions.join('\n'));
    const desk = await Desk.open(box, command);
    await desk.deliver('. ./functions');
    for (const n of questions.keys()) {
      await desk.deliver(`ask${n}`);
      await desk.reaches({ composer: 'dialog' });
      const id = await desk.hold(`echo ${n} >>log`, /dialog/);
      await desk.type('prod\r');
      await desk.ends(id);
    }
    await ran(box, '=prod', '0', '=prod', '1', '=prod', '2');
  },
);

test.each([
  [['sh', '-c', 'claude; exec bash --norc']],
  [['bash', '-c', 'cd . && FOO=1 codex --yolo || exec bash --norc']],
  [['bash', 'start.sh']],
])('a prompt for the missing agent of %j does not run in the shell after it', async (command) => {
  const box = new Sandbox({ PATH: '/usr/bin:/bin' });
  writeFileSync(inHome(box, 'start.sh'), '#!/bin/sh\r\ngemini\nexec bash --norc\n');
  await box.spawn('a', command, ['--prompt', 'touch up the docs']);
  const desk = new Desk(box, 'a');
  await desk.reaches({ composer: 'empty', held: 1, reason: expect.stringMatching(/has exited/) });
  await desk.deliver('echo raw >>log', { raw: true });
  await ran(box, 'raw');
  expect(existsSync(inHome(box, 'docs'))).toBe(false);
});

test('a command for a shell that a script prepares still runs there', async () => {
  const box = new Sandbox();
  await box.spawn(
    'a',
    ['sh', '-c', 'echo claude; exec bash --norc'],
    ['--prompt', 'echo it >>log'],
  );
  await ran(box, 'it');
});

test.each([['C-j'], ['C-o']])('%s that is held during --no-enter submits nothing', async (key) => {
  const box = new Sandbox();
  const desk = await Desk.open(box);
  const proceed = await stall(desk);
  await desk.call('send', { id: 'left', text: 'echo ours >>log', noEnter: true });
  await expect.poll(() => desk.message('left')).toMatchObject({ state: 'delivering' });
  await desk.press(key);
  proceed();
  await expect.poll(async () => (await desk.call('get')).notice).toMatch(/dropped/);
  await desk.reaches({ draft: 'echo ours >>log' });
});

test('an Enter that follows text and Esc in one write withdraws the answer', async () => {
  const box = new Sandbox();
  const desk = await Desk.open(box, [...BASH, '-o', 'vi']);
  await box.ok('report', 'a', 'stop', '--answer', 'old');
  await desk.type('echo it >>log\x1b');
  await desk.reaches({ draft: 'echo it >>log' });
  await desk.press('Enter');
  await ran(box, 'it');
  expect(await desk.call('result')).toEqual({ answer: null });
});
