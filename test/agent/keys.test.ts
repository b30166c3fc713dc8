import { expect, test } from 'vitest';
import { noticeOf } from '../../src/agent/notices';
import { drafted, Driver, seen } from './driver';

test.each([
  ['draft', ['\r'], true],
  ['draft', ['\x1b[13u'], true],
  ['draft', ['\x1b', '\r'], true],
  ['draft', ['a long text\x1b', '\r'], true],
  ['draft', ['\x1b[13;1:3u'], false],
  ['draft', ['\x1b[13;2u'], false],
  ['draft', ['\x1b\r'], false],
  ['draft', ['\n'], false],
  ['draft', ['\x1b[200~one\r', 'two\r\x1b[201~'], false],
  ['empty', ['\r'], false],
  ['empty', ['hi', '\r'], true],
  ['empty', ['\x1b[A\r'], true],
  ['empty', ['\x1b[200~hi\x1b[201~\r'], true],
  ['dialog', ['1\r'], false],
  ['none', ['hi\r'], false],
])("at an agent's %s input line, %j submits: %s", (composer, chunks, expected) => {
  const driver = new Driver('claude', composer === 'draft' ? drafted('hi') : seen(composer));
  for (const keys of chunks) driver.type(keys);
  expect(driver.effects.some(({ type }) => type === 'submitting')).toBe(expected);
});

test('held keys come out as they went in, and a line break in a paste is no Enter', () => {
  const driver = new Driver('shell');
  driver.send('hi');
  for (const chunk of ['é\rb', '\x1b[200~x\r', 'y\r\x1b[201~', '\x1b[13u\n', '\x1b'])
    driver.type(chunk);
  driver.show(drafted('hi'));
  for (let looks = 0; looks < 10; looks++) driver.show(seen('empty'), 200);
  const batches = driver.effects.filter(({ what }) => what === 'keys');
  expect(batches.map(({ data }) => Buffer.from(data, 'latin1').toString())).toEqual([
    ...['é', '\r', 'b\x1b[200~x\ry\r\x1b[201~'],
    ...['\x1b[13u', '\n', '\x1b'],
  ]);
});

test('each loss is said, and no other notice takes its place', () => {
  const driver = new Driver('shell');
  driver.type('mine');
  driver.show(drafted('mine'));
  driver.now += 1000;
  driver.send('hi', { aroundDraft: true });
  for (const reading of [seen('empty'), drafted('hi')]) driver.show(reading);
  driver.type('more');
  // The draft is pasted again, and never drawn.
  driver.show(seen('empty'));
  driver.show(seen('empty'), 10_000);
  driver.dispatch({ type: 'write-failed', what: 'keys', reason: 'the link is down' });
  driver.dispatch({ type: 'notice', text: 'resumed' });
  expect(noticeOf(driver.state)).toMatch(
    /dropped: the link is down; your draft is set aside.*; resumed/,
  );
});
