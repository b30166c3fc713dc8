import { mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Transcript } from '../../../src/broker/hooks/transcript';

test('a transcript that is cut short or replaced is read again from its start', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'agents-'));
  const path = join(folder, 'events.jsonl');
  const transcript = new Transcript(path, () => {});
  onTestFinished(() => (transcript.close(), rmSync(folder, { recursive: true })));
  const newLines = async () => {
    const lines = [];
    for await (const line of transcript.newLines()) lines.push(line);
    return lines;
  };

  writeFileSync(path, 'one\ntwo\n');
  expect(await newLines()).toEqual(['one', 'two']);
  writeFileSync(path, 'cut\n');
  expect(await newLines()).toEqual(['cut']);
  writeFileSync(`${path}.new`, 'a longer one\n');
  renameSync(`${path}.new`, path);
  expect(await newLines()).toEqual(['a longer one']);
  expect(await newLines()).toEqual([]);
});
