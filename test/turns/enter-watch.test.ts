import { expect, test } from 'vitest';
import { EnterWatch } from '../../src/broker/turns/enter-watch';

test.each([
  ['draft', ['\r'], true],
  ['draft', ['\x1b[13u'], true],
  ['draft', ['\x1b', '\r'], true],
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
])("at an agent's %s composer, %j submits: %s", (composer, chunks, expected) => {
  const watch = new EnterWatch();
  const results = chunks.map((keys) => watch.submits(Buffer.from(keys), { composer }, true));
  expect(results.includes(true)).toBe(expected);
});
