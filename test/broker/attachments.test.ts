import { execFileSync } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import {
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { Attachments } from '../../src/broker/attachments';
import { MAX_ATTACHMENT_BYTES } from '../../src/protocol/limits';
import { imagePaths } from '../../src/tui/panes/images';
import { Sandbox } from '../support/sandbox';

test('send --attach stores a private copy, names it to a shell in quotes, and rm removes it', async () => {
  const box = new Sandbox();
  const state = (box.env.AGENTS_HOME = join(box.dir, "it's $state"));
  const at = (name) => join(box.env.HOME, name);
  const bytes = randomBytes(1_500_000);
  writeFileSync(at('a "b" $(c).bin'), bytes);
  writeFileSync(at('empty'), '');
  await box.spawn('a');
  await box.ok(
    'send',
    'a',
    'ls >paths',
    '--attach',
    'a "b" $(c).bin',
    '--attach',
    'empty',
    '--wait',
  );
  const paths = readFileSync(at('paths'), 'utf8').trim().split('\n');
  const copy = paths.find((path) => path.endsWith('.bin'));
  expect(paths.map((path) => basename(path)).sort()).toEqual(['a__b____c_.bin', 'empty']);
  expect(copy.startsWith(state) && readFileSync(copy).equals(bytes)).toBe(true);
  expect(statSync(copy).mode & 0o777).toBe(0o600);

  truncateSync(at('empty'), MAX_ATTACHMENT_BYTES + 1);
  execFileSync('mkfifo', [at('pipe')]);
  const refusals = {
    empty: '25 MiB',
    missing: 'no such file',
    '.': 'a folder',
    pipe: 'not a file',
  };
  for (const [file, cause] of Object.entries(refusals)) {
    const result = await box.run(['send', 'a', 'cat', '--attach', file]);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  }
  await box.ok('rm', 'a');
  expect(readdirSync(join(state, 'attachments'))).toEqual([]);
});

test('a piece may come twice but not early, and no name leads out of the folder', async () => {
  const folder = join(new Sandbox().dir, 'attachments');
  const attachments = new Attachments(folder);
  for (const name of ['../../x', '..', '.part', '', `${'語'.repeat(300)}.png`]) {
    const id = randomUUID();
    const store = (offset, text) =>
      attachments.store('a', { id, name, size: 4, offset, base64: btoa(text) });
    await expect(store(2, 'cd')).rejects.toThrow('does not fit');
    expect([await store(0, 'ab'), await store(0, 'ab')]).toEqual([null, null]);
    await expect(store(2, 'cde')).rejects.toThrow('does not fit');
    const path = await store(2, 'cd');
    expect(await store(2, 'cd')).toBe(path);
    expect(readFileSync(join(folder, 'a', id, basename(path)), 'utf8')).toBe('abcd');
  }
  attachments.keepOnly(new Set(['b']));
  await attachments.settledFor('a');
  expect(existsSync(join(folder, 'a'))).toBe(false);
});

test("a paste names images in each terminal's spelling, and only if it holds nothing else", () => {
  const { dir } = new Sandbox();
  const [shot, plain, key] = ["it's a shot.PNG", 'b.jpg', 'id_rsa'].map((name) => join(dir, name));
  for (const file of [shot, plain, key]) writeFileSync(file, '');
  const escaped = shot.replace(/[ ']/g, '\\$&');
  for (const text of [shot, `${shot}\r\n`, `${escaped} `, `"${shot}"`, `file://${encodeURI(shot)}`])
    expect(imagePaths(text), text).toEqual([shot]);
  for (const text of [`${escaped} ${plain}`, `${shot}\n${plain}`])
    expect(imagePaths(text), text).toEqual([shot, plain]);
  for (const text of [
    '',
    key,
    `see ${plain}`,
    `${plain} ${key}`,
    `${dir}/no.png`,
    'b.jpg',
    'file://x/y.png',
  ])
    expect(imagePaths(text), text).toEqual([]);
});
