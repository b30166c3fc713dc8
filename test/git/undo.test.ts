import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { CheckpointStore } from '../../src/git/checkpoints';
import { Git } from '../../src/git/git';
import { undoSpans } from '../../src/git/undo';
import { MAX_CHECKPOINT_FILE_BYTES } from '../../src/protocol/limits';
import { Checkout } from '../support/repository';

/** A repository and its checkpoints, with no broker. */
function start(files) {
  const HOME = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'agents-')));
  onTestFinished(() => fs.rmSync(HOME, { recursive: true, force: true }));
  const env = { HOME, PATH: process.env.PATH };
  const repo = Checkout.create({ env }, files);
  const git = new Git(repo.path, { env, scratch: HOME });
  const store = new CheckpointStore(git, join(HOME, 'own/store'), join(HOME, 'own'));
  const turn = async (work) => {
    const { commit: start } = await store.take();
    work();
    return { label: 'the turn', start, end: (await store.take()).commit };
  };
  const shell = (command) => execSync(command, { env, stdio: 'pipe' });
  return { repo, store, turn, shell };
}

/** Names have one character for each byte. */
const at = (top, name) => Buffer.concat([Buffer.from(`${top}/`), Buffer.from(name, 'latin1')]);
const statAt = (top, name) => {
  try {
    return fs.lstatSync(at(top, name));
  } catch {
    return undefined;
  }
};

/** Every file and link, read without git. */
function filesIn(top, folder = '') {
  const names = fs.readdirSync(at(top, folder), 'latin1').filter((name) => name !== '.git');
  return Object.fromEntries(
    names.flatMap((leaf) => {
      const name = folder + leaf;
      const stats = statAt(top, name);
      if (stats.isDirectory()) return Object.entries(filesIn(top, `${name}/`));
      if (stats.isSymbolicLink()) return [[name, `link ${fs.readlinkSync(at(top, name))}`]];
      const mode = stats.mode & 0o100 ? 'program' : 'file';
      return [[name, `${mode} ${fs.readFileSync(at(top, name), 'latin1')}`]];
    }),
  );
}

const LEAVES = ['a', '-r f', 'caf\xe9', 'line\nbreak', ':(top)*', '"\\\t'];
const Name = fc.array(fc.constantFrom(...LEAVES), { minLength: 1, maxLength: 2 });
const Content = fc.constantFrom(
  '',
  'one\n',
  'two\n',
  'crlf\r\n',
  'no end',
  '\0\xff\xfe',
  'na\xefve\n',
);
const Edit = fc.record({
  kind: fc.constantFrom('write', 'write', 'delete', 'rename', 'mode', 'link'),
  name: Name,
  pick: fc.nat(),
  content: Content,
});

/** Whatever is in the way goes, so files become folders and links, and the reverse. */
function apply(top, { kind, name: parts, pick, content }) {
  const existing = Object.keys(filesIn(top)).filter((name) => !name.startsWith('mine'));
  const [name, old] = [parts.join('/'), existing[pick % existing.length]];
  const remove = (each) => fs.rmSync(at(top, each), { recursive: true, force: true });
  if (kind === 'delete') return old && remove(old.split('/')[0]);
  if (kind === 'mode')
    return (
      old && statAt(top, old).isFile() && fs.chmodSync(at(top, old), statAt(top, old).mode ^ 0o111)
    );
  if (kind === 'rename' && old) fs.renameSync(at(top, old), at(top, '.git/moving'));
  if (parts.length > 1 && !statAt(top, parts[0])?.isDirectory()) {
    remove(parts[0]);
    fs.mkdirSync(at(top, parts[0]));
  }
  remove(name);
  if (kind === 'rename' && old) fs.renameSync(at(top, '.git/moving'), at(top, name));
  else if (kind === 'link') fs.symlinkSync(pick % 2 ? 'a' : '/nowhere', at(top, name));
  else fs.writeFileSync(at(top, name), content, 'latin1');
}

test('undo restores exactly, leaves edits between turns alone, and can be taken back', async () => {
  const Edits = fc.array(Edit, { minLength: 1, maxLength: 6 });
  const Story = fc.record({
    committed: Edits,
    dirty: Edits,
    turns: fc.array(Edits, { minLength: 1, maxLength: 3 }),
    from: fc.nat(),
  });
  const property = fc.asyncProperty(Story, async ({ committed, dirty, turns, from }) => {
    const { repo, store, turn, shell } = start({});
    const edit = (edits) => edits.forEach((each) => apply(repo.path, each));
    edit(committed);
    repo.commit({ mine: 'committed' });
    edit(dirty);
    const index = fs.readFileSync(join(repo.path, '.git/index'));
    const [spans, starts] = [[], []];
    for (const [number, edits] of turns.entries()) {
      starts.push(filesIn(repo.path));
      spans.push(await turn(() => edit(edits)));
      repo.write({ mine: `after turn ${number}`, [`mine ${number}`]: 'new' });
    }
    const present = filesIn(repo.path);
    const mine = Object.entries(present).filter(([name]) => name.startsWith('mine'));
    const first = from % turns.length;
    const expected = { ...starts[first], ...Object.fromEntries(mine) };

    const { files, restore } = await undoSpans(store, spans.slice(first));
    expect(filesIn(repo.path)).toEqual(expected);
    const differing = Object.keys({ ...present, ...expected }).filter(
      (name) => present[name] !== expected[name],
    );
    expect(files.sort()).toEqual(
      differing.map((name) => Buffer.from(name, 'latin1').toString()).sort(),
    );
    if (restore) shell(restore);
    expect(filesIn(repo.path)).toEqual(present);
    expect(fs.readFileSync(join(repo.path, '.git/index'))).toEqual(index);
  });
  await fc.assert(property, { numRuns: Number(process.env.UNDO_RUNS ?? 8), endOnFailure: true });
});

test('bytes that git would convert come back as they were, and a private file stays private', async () => {
  const { repo, store, turn } = start({ '.gitattributes': '* text=auto\n*.up filter=up' });
  repo.git('config', 'filter.up.clean', 'tr a-z A-Z');
  repo.commit({ 'dos.txt': 'one\r\ntwo\n', 'a.up': 'Mixed', key: 'k' });
  fs.chmodSync(join(repo.path, 'key'), 0o600);
  const before = filesIn(repo.path);
  const span = await turn(() => repo.write({ 'dos.txt': 'x', 'a.up': 'x', key: 'x' }));
  await undoSpans(store, [span]);
  expect(filesIn(repo.path)).toEqual(before);
  expect(statAt(repo.path, 'key').mode & 0o777).toBe(0o600);
});

test('a file that a checkpoint does not hold is never deleted or overwritten', async () => {
  const { repo, store, turn } = start({ '.gitignore': '.env\n', big: 'small', log: 'old' });
  repo.write({ '.env': 'KEY=1' });
  const unignoring = await turn(() => {
    repo.write({ '.gitignore': '' });
    fs.truncateSync(join(repo.path, 'big'), MAX_CHECKPOINT_FILE_BYTES + 1);
  });
  const undone = await undoSpans(store, [unignoring]);
  expect([undone.files, undone.unknown.sort()]).toEqual([['.gitignore'], ['.env', 'big']]);
  expect([repo.read('.env'), statAt(repo.path, 'big').size]).toEqual([
    'KEY=1',
    MAX_CHECKPOINT_FILE_BYTES + 1,
  ]);

  fs.rmSync(join(repo.path, 'big'));
  const deleting = await turn(() => fs.rmSync(join(repo.path, 'log')));
  repo.write({ '.git/info/exclude': 'log', log: 'new and ignored' });
  await expect(undoSpans(store, [deleting])).rejects.toThrow('log has been changed since');
  expect(repo.read('log')).toBe('new and ignored');
});

test("a submodule's files are covered, in a checkout that is in the middle of a conflict", async () => {
  const { repo, store, turn, shell } = start({ 'a.txt': 'one\n' });
  const library = Checkout.create(repo.box, { 'lib.txt': 'lib\n' }, 'library');
  repo.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library.path, 'lib');
  repo.commit({ 'a.txt': 'two\n' });
  repo.commit({ 'a.txt': 'three\n' });
  repo.git('tag', 'last');
  repo.commit({ 'a.txt': 'four\n' });
  repo.gitFails('revert', 'last');
  const before = [filesIn(repo.path), repo.state()];
  const span = await turn(() =>
    repo.write({ 'a.txt': 'resolved\n', 'lib/lib.txt': 'x', 'lib/new': 'n' }),
  );
  const edited = filesIn(repo.path);
  const { files, restore } = await undoSpans(store, [span]);
  expect(files).toEqual(['a.txt', 'lib/lib.txt', 'lib/new']);
  expect([filesIn(repo.path), repo.state()]).toEqual(before);
  shell(restore);
  expect(filesIn(repo.path)).toEqual(edited);
});

test('a store that a crash has left broken mends itself, and keeps its checkpoints', async () => {
  const { repo, store, turn } = start({ 'a.txt': 'one\n' });
  repo.write({ 'a.txt': 'two\n' });
  const span = await turn(() => {
    repo.write({ 'a.txt': 'three\n' });
    for (const name of ['index', 'index.lock', 'HEAD'])
      fs.writeFileSync(join(repo.box.env.HOME, 'own/store', name), '');
  });
  await undoSpans(store, [span]);
  expect(repo.read('a.txt')).toBe('two\n');
});

test('a repository with no commit and no file has checkpoints too', async () => {
  const { repo, store, turn, shell } = start({});
  const span = await turn(() => repo.write({ first: 'x' }));
  const { restore } = await undoSpans(store, [span]);
  expect(filesIn(repo.path)).toEqual({});
  shell(restore);
  expect(repo.read('first')).toBe('x');
});
