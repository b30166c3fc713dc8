import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox } from '../support/sandbox';

const EVENTS = [
  { version: 2, width: 40, height: 5 },
  [0, 'm', ''],
  [0, 'o', '\x1b[?2004h$ '],
  [0, 'i', 'never echoed'],
  [0, 'm', '{"composer":"draft"}'],
  [0, 'o', 'echo $ '],
  [0, 'm', 'any text'],
  [0, 'o', '\x1b[?2026h\r$ \x1b[K'],
  [0, 'm', ''],
];

function write(box, text) {
  const file = join(box.dir, 'a.cast');
  writeFileSync(file, text);
  return file;
}

test('gives one reading for each marker from the output alone, and starts no broker', async () => {
  const box = new Sandbox();
  const file = write(box, `\ufeff${EVENTS.map((event) => JSON.stringify(event)).join('\r\n\r\n')}`);
  expect(await box.json('inspect', file, '--kind', 'shell')).toEqual([
    { composer: 'none', activity: 'starting', draft: null },
    { composer: 'empty', activity: 'idle', draft: null },
    { composer: 'draft', activity: 'idle', draft: 'echo $ ' },
    { composer: 'none', activity: 'idle', draft: null },
  ]);
  expect(await box.ok('inspect', file, '--kind', 'shell')).toMatch(/3 +draft +idle .*"echo \$ "/);
  expect(existsSync(box.home.socket)).toBe(false);
});

test('names the cause of bad input', async () => {
  const box = new Sandbox();
  const file = write(box, `${JSON.stringify(EVENTS[0])}\n[0, "o"`);
  const failure = (code, text) => ({ code, stdout: '', stderr: expect.stringContaining(text) });
  const inspect = (...args) => box.run(['inspect', ...args]);
  expect(await inspect(file, '--kind', 'shell')).toEqual(failure(1, 'line 2'));
  expect(await inspect(`${file}x`, '--kind', 'shell')).toEqual(failure(1, 'no such file'));
  expect(await inspect(file, '--kind', 'nope')).toEqual(failure(2, 'no kind "nope"'));
  expect(await inspect(file)).toEqual(failure(2, '--kind'));
});
