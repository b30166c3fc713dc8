import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BASH, Sandbox } from '../../support/sandbox';
import { Desk } from '../../support/desk';

const SHELLS = { bash: BASH, zsh: ['zsh', '-f'], fish: ['fish'] };

function fileOf({ env }, name) {
  const path = join(env.HOME, name);
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}

/** The commands of these tests each add a line to one file. */
const ran = (desk, ...lines) =>
  desk.showing(() =>
    expect.poll(() => fileOf(desk.box, 'log').split('\n').slice(0, -1)).toEqual(lines),
  );

describe.each(Object.entries(SHELLS))('%s', (name, command) => {
  test('a message waits for a draft to be sent or erased, and for a command to end', async () => {
    const box = new Sandbox();
    const desk = await Desk.open(box, command);
    await desk.draft('echo typed >>log');
    await desk.hold('echo 1 >>log', /draft/);
    let id = await desk.hold('echo 2 >>log', /earlier message/);
    await desk.press('Enter');
    await desk.ends(id);

    await desk.reaches({ gate: 'open' });
    await desk.draft('no');
    id = await desk.hold('echo 3 >>log', /draft/);
    await desk.press('BSpace', 'BSpace');
    await desk.ends(id);

    await desk.deliver('cat >>log');
    await desk.reaches({ activity: 'working' });
    id = await desk.hold('echo 4 >>log', /working/);
    await desk.press('C-d');
    await desk.ends(id);

    await desk.deliver('sleep 600');
    await desk.reaches({ activity: 'working' });
    await desk.hold('echo 5 >>log', /working/);
    await desk.deliver('echo 6 >>log', { interrupt: true });
    await ran(desk, 'typed', '1', '2', '3', '4', '5', '6');
  });

  test('--around-draft puts a draft back, with its caret and its line breaks', async () => {
    const box = new Sandbox();
    const desk = await Desk.open(box, command);
    await desk.draft('echo ac >>log');
    await desk.press(...Array(7).fill('Left'));
    const { id } = await desk.deliver('echo 1 >>log', { aroundDraft: true });
    await desk.type('b\r');
    await ran(desk, '1', 'abc');
    expect((await desk.message(id)).setAside).toBe('echo ac >>log');

    await desk.reaches({ gate: 'open' });
    await desk.paste('echo x >>log\necho y >>log\necho z >>log');
    await desk.reaches({ draft: expect.stringContaining('echo z') });
    await desk.deliver('echo 2 >>log', { aroundDraft: true });
    await desk.press('Enter');
    await ran(desk, '1', 'abc', '2', 'x', 'y', 'z');
  });

  test('long text, many lines and any script arrive whole', async () => {
    const box = new Sandbox();
    const desk = await Desk.open(box, command);
    const texts = [
      '日本語 مرحبا ñ 👩‍👩‍👧 é',
      // fish 3 drops a tab from any paste.
      name === 'fish' ? 'a b' : 'a\tb',
      'x'.repeat(20_000),
      Array.from({ length: 100 }, (_, n) => `line ${n}`).join('\n'),
    ];
    for (const [n, text] of texts.entries()) {
      await desk.deliver(`printf %s '${text}' >${n}`);
      await expect.poll(() => fileOf(box, `${n}`)).toBe(text);
    }
  });
});

test.each([
  ['dash', ['dash'], 'for n in 1 2\ndo echo $n >>log\ndone', 'echo 3 >>log'],
  [
    'python',
    ['python3', '-q'],
    'for n in 1, 2:\n\tprint(n, file=open("log", "a"))',
    'print(3, file=open("log", "a"))',
  ],
  [
    'node',
    ['node'],
    'for (const n of [1, 2])\n  fs.appendFileSync("log", n + "\\n")',
    'fs.appendFileSync("log", "3\\n")',
  ],
])('%s takes a command of several lines', async (_name, command, lines, last) => {
  const box = new Sandbox();
  const desk = await Desk.open(box, command);
  await desk.deliver(lines);
  await desk.deliver(last);
  await ran(desk, '1', '2', '3');
});

test('a line that the kernel would cut is held', async () => {
  const desk = await Desk.open(new Sandbox(), ['dash']);
  await desk.hold(`echo ${'x'.repeat(5000)}`, /cannot take a line/);
});

test('a question, a password prompt, a search and a continuation prompt get no message', async () => {
  const box = new Sandbox();
  const desk = await Desk.open(box);
  writeFileSync(join(box.env.HOME, 'precious'), 'kept');
  const states = [
    ['rm -i precious\r', 'dialog'],
    ['read -s -p "Password: "\r', 'dialog'],
    ['\x12', 'dialog'],
    ['echo "open\r', 'draft'],
  ];
  for (const [keys, composer] of states) {
    await desk.reaches({ gate: 'open' });
    await desk.type(keys);
    await desk.reaches({ composer });
    const id = await desk.hold('y=1; echo $y >>log', /dialog|draft/, { interrupt: true });
    await desk.press('C-c');
    await desk.ends(id);
  }
  await ran(desk, '1', '1', '1', '1');
  expect(fileOf(box, 'precious')).toBe('kept');
});

test('keys that draw nothing do not stick the gate', async () => {
  const box = new Sandbox();
  const desk = await Desk.open(box);
  const keys = ['Escape', 'Tab', 'Left', 'Down', 'C-x', 'BSpace'];
  for (const key of keys) {
    await desk.press(key);
    await desk.deliver(`echo ${key} >>log`);
  }
  await ran(desk, ...keys);
});

test('keys that the program has yet to read hold a message', async () => {
  const box = new Sandbox();
  const desk = await Desk.open(box);
  await desk.deliver('until [ -e go ]; do sleep 0.05; done');
  await desk.reaches({ activity: 'working' });
  await desk.type('echo ahead >>log');
  const id = await desk.hold('echo 1 >>log', /working/);
  writeFileSync(join(box.env.HOME, 'go'), '');
  await desk.reaches({ composer: 'draft', held: 1 });
  await desk.press('Enter');
  await desk.ends(id);
  await ran(desk, 'ahead', '1');
});
