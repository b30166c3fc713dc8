import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { MAX_DIFF_BYTES, MAX_PATCH_BYTES, MIB } from '../../src/protocol/limits';
import { Checkout } from '../support/repository';
import { Sandbox } from '../support/sandbox';
import { cellAt } from '../tui/view';

const listed = ({ files }) =>
  files.map((file) => `${file.status} ${file.path} +${file.added} -${file.removed}`);

test('shows commits, edits and new files since the base, and never touches the index', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box, {
    'a.txt': 'one\n',
    gone: 'x\n',
    'old name': 'same\n'.repeat(9),
    link: 'l\n',
    '.gitignore': 'built\n',
  });
  for (const setting of ['diff.noprefix', 'color.ui', 'core.splitIndex'])
    repo.git('config', setting, setting === 'color.ui' ? 'always' : 'true');
  const work = await repo.spawn('api');
  repo.commit({ 'by another': '' });
  work.git('mv', 'old name', 'néw name');
  work.commit({ 'committed.txt': 'c\n' });
  work.write({ staged: 's\n' });
  work.git('add', 'staged');
  for (const name of ['gone', 'link']) rmSync(join(work.path, name));
  symlinkSync('a.txt', join(work.path, 'link'));
  work.write({
    'a.txt': 'two\r\ndiff --git a/x b/x\n',
    '新 dir/tab\t"q".txt': 'untracked',
    built: '',
  });
  const index = resolve(work.path, work.git('rev-parse', '--git-path', 'index'));
  const before = [readFileSync(index), statSync(index).mtimeMs];

  const diff = await box.json('diff', 'api');
  expect(diff.base).toBe('main');
  expect(listed(diff)).toEqual([
    'modified a.txt +2 -1',
    'added committed.txt +1 -0',
    'deleted gone +0 -1',
    'modified link +1 -1',
    'renamed néw name +0 -0',
    'added staged +1 -0',
    'added 新 dir/tab\t"q".txt +1 -0',
  ]);
  expect(diff.files[4].from).toBe('old name');
  expect(diff.files[6].patch).toContain('+untracked');
  expect([readFileSync(index), statSync(index).mtimeMs]).toEqual(before);

  repo.write({ 'the.patch': await box.ok('diff', 'api') });
  repo.git('apply', 'the.patch');
  expect(repo.read('a.txt')).toBe(work.read('a.txt'));
});

test('binary and huge files are summarised', async () => {
  const box = new Sandbox();
  const work = await Checkout.create(box).spawn('api');
  work.write({
    'a.bin': Buffer.from([0, 1, 2]),
    'b.log': 'x\n'.repeat(MIB),
    'c.txt': 'x\n'.repeat(MAX_PATCH_BYTES / 2),
    'd.txt': 'small\n',
  });
  const summaries = async () => (await box.json('diff', 'api')).files.map(({ summary }) => summary);
  expect(await summaries()).toEqual([
    'binary file, 3 bytes',
    'huge file, 2.0 MiB',
    'huge change, 384 KiB',
    null,
  ]);
  expect((await box.ok('diff', 'api', '--stat')).length).toBeLessThan(1000);

  for (let n = 10; n < 12 + MAX_DIFF_BYTES / MIB; n++)
    work.write({ [`e${n}`]: 'x'.repeat(MIB - 1) });
  expect((await summaries()).at(-1)).toBe('not shown: the diff is over 8.0 MiB');
});

test('without a worktree, its folder is compared with the commit that it started at', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box, { 'sub/a.txt': 'one\n' });
  await box.spawn('plain', ['cat'], ['--cwd', join(repo.path, 'sub')]);
  expect(await box.run(['diff', 'plain'])).toMatchObject({ code: 0, stdout: '' });
  repo.commit({ 'sub/a.txt': 'two\n', 'outside.txt': '' });
  repo.write({ 'sub/b.txt': 'b\n' });
  expect(listed(await box.json('diff', 'plain'))).toEqual([
    'modified sub/a.txt +1 -1',
    'added sub/b.txt +1 -0',
  ]);
});

test('a repository without commits has a diff, and a plain folder a clear error', async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box, {});
  await box.spawn('new', ['cat'], ['--cwd', repo.path]);
  repo.write({ 'a.txt': 'a\n' });
  expect(listed(await box.json('diff', 'new'))).toEqual(['added a.txt +1 -0']);
  await box.spawn('plain', ['cat']);
  expect(await box.run(['diff', 'plain'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is not in a git repository'),
  });
});

test("on a terminal it is coloured, and a file's escape sequences do nothing", async () => {
  const box = new Sandbox();
  const work = await Checkout.create(box).spawn('api');
  work.write({ 'a.txt': 'two\x1b[2J\n' });
  const terminal = box.terminal(['diff', 'api']);
  await terminal.exited;
  const lines = terminal.lines();
  expect(lines).toContain('  modified  a.txt  +1 -1');
  const colourOf = (line) => cellAt(terminal.xterm, 0, lines.indexOf(line)).getFgColor();
  expect(['-one', '+two'].map(colourOf)).toEqual([1, 2]);
});

test('through a pipe it is a patch that applies byte for byte, whatever the files hold or are called', async () => {
  const box = new Sandbox();
  const latin1 = (text) => Buffer.from(text, 'latin1');
  const repo = Checkout.create(box, {
    'old.txt': latin1('caf\xe9\nthé\n'),
    'a.bin': randomBytes(99),
  });
  repo.git('config', 'diff.context', '0');
  const work = await repo.spawn('api');
  work.write({
    'old.txt': latin1('caf\xe9\nna\xefve\nthé\n'),
    'a.bin': Buffer.concat([Buffer.from([0]), randomBytes(999)]),
    'large.txt': 'x\n'.repeat(MIB),
    empty: '',
  });
  writeFileSync(Buffer.concat([Buffer.from(work.path), latin1('/na\xefve\n*')]), 'odd name');
  const script = '"$0" "$1" diff api | git apply';
  execFileSync('sh', ['-c', script, process.execPath, box.bin], { cwd: repo.path, env: box.env });
  const treeOf = (checkout) => (checkout.git('add', '--all'), checkout.git('write-tree'));
  expect(treeOf(repo)).toBe(treeOf(work));
});

test("two attempts are compared, from the first one's files to the second's", async () => {
  const box = new Sandbox();
  const repo = Checkout.create(box);
  const [a, b] = [await repo.spawn('a'), await repo.spawn('b')];
  a.commit({ 'a.txt': 'by a\n', same: 'x\n' });
  a.write({ 'only a': 'aaa\n' });
  b.write({ 'a.txt': 'by b\n', same: 'x\n', 'only b': 'b\n' });
  const objects = repo.git('count-objects');
  const diff = await box.json('diff', 'a', 'b');
  expect(listed(diff)).toEqual([
    'modified a.txt +1 -1',
    'deleted only a +0 -1',
    'added only b +1 -0',
  ]);
  expect(diff.files[0].patch).toContain('-by a\n+by b');
  expect(repo.git('count-objects')).toBe(objects);
});
