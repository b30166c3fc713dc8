import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { nameProjects } from '../../../src/protocol/projects';
import { clientOf } from '../../support/clients';
import { addBox } from '../../support/local-box';
import { Checkout } from '../../support/repository';
import { BASH, Sandbox } from '../../support/sandbox';

const infoOf = (box, name) => clientOf(box).call('get', { agent: { name } });
const report = (box, name, event) => clientOf(box).call('report', { agent: { name }, event });

test('a project is a repository with its worktrees and clones, on any host, and follows cd', async () => {
  const laptop = new Sandbox();
  const box = await addBox(laptop, 'box');
  const api = Checkout.create(laptop, { 'src/a': '' }, 'work/api');
  api.git('remote', 'add', 'origin', 'git@example.com:team/api.git');
  const clone = Checkout.create(box, { a: '' }, 'checkout');
  clone.git('remote', 'add', 'origin', 'https://me:secret@Example.com/team/api/');
  const other = Checkout.create(box, { a: '' }, 'oss/api');
  const web = Checkout.create(laptop, { a: '' }, 'web');
  mkdirSync(join(laptop.env.HOME, 'notes'));

  const start = (name, cwd, ...flags) => laptop.spawn(name, BASH, ['--cwd', cwd, ...flags]);
  await start('clone@box', clone.path);
  expect(await start('sh', join(api.path, 'src'))).toMatchObject({ project: 'api' });
  expect(await start('tree', api.path, '--worktree')).toMatchObject({
    project: 'api',
    projectFolder: api.path,
  });
  expect(await start('plain', join(laptop.env.HOME, 'notes'))).toMatchObject({
    project: 'notes',
    changes: null,
  });
  const projects = async () => (await laptop.json('ls')).map(({ project }) => project);
  expect(await projects()).toEqual(['api', 'api', 'api', 'notes']);
  await start('other@box', other.path);
  expect(await projects()).toEqual(['work/api', 'work/api', 'work/api', 'notes', 'oss/api']);
  expect(await laptop.ok('ls', '--json')).not.toContain('secret');

  await laptop.ok('send', 'sh', 'cd ~/web; echo new > b');
  await expect
    .poll(() => infoOf(laptop, 'sh'))
    .toMatchObject({ project: 'web', cwd: web.path, changes: { files: 1, added: 1, removed: 0 } });
  expect((await laptop.json('diff', 'sh')).files).toMatchObject([{ path: 'b' }]);
});

test('names are as short as tells projects apart', () => {
  const folders = ['/a/x/api', '/b/x/api', '/y/api', '/srv/db.git', '/', '/home/me', '/home/me'];
  const agents = folders.map((projectFolder, at) => ({
    projectFolder,
    projectKey: `key${at}`,
    host: `h${at}`,
  }));
  const names = nameProjects(agents);
  expect(agents.map(({ projectKey }) => names.get(projectKey))).toEqual([
    ...['a/x/api', 'b/x/api', 'y/api', 'db', '/', 'me@h5', 'me@h6'],
  ]);
});

test('changes and conflicts are known when a turn ends, and no git runs while all are idle', async () => {
  const box = new Sandbox();
  box.env.PATH = `${box.dir}:${box.env.PATH}`;
  const calls = join(box.env.HOME, 'calls');
  writeFileSync(
    join(box.dir, 'git'),
    '#!/bin/sh\necho >> ~/calls\nPATH=${PATH#*:} exec git "$@"\n',
    { mode: 0o755 },
  );
  const repo = Checkout.create(box, { 'a.txt': '1\n\n2\n', 'b.txt': 'b\n' });
  const [a, b, c] = [await repo.spawn('a'), await repo.spawn('b'), await repo.spawn('c')];
  await box.spawn('beside', BASH, ['--cwd', a.path]);
  const turn = async (name, work) => {
    await report(box, name, 'start');
    await work();
    await report(box, name, 'stop');
  };
  const expectOf = (name, fields) => expect.poll(() => infoOf(box, name)).toMatchObject(fields);

  await turn('a', async () => {
    a.write({ 'a.txt': 'one\n\n2\n', 'new é': 'by a\n' });
    await expectOf('a', { status: 'working', changes: { files: 2, added: 2, removed: 1 } });
  });
  await turn('c', () => c.commit({ 'a.txt': '1\n\ntwo\n' }));
  await turn('b', () => b.write({ 'a.txt': 'uno\n\n2\n', 'new é/inner': '' }));
  const files = ['a.txt', 'new é'];
  await expectOf('a', { conflictsWith: ['b'], conflicts: [{ with: 'b', base: false, files }] });
  await expectOf('b', { conflictsWith: ['a'] });
  await expectOf('c', { conflictsWith: [], changes: { files: 1 } });

  await box.ok('merge', 'a', '--commit', 'First');
  await expectOf('b', { conflictsWith: [], conflicts: [{ with: 'main', base: true, files }] });
  await expectOf('a', { conflicts: [], changes: { files: 0 } });
  b.git('branch', '--move', 'renamed');
  expect((await box.agent('b')).branch).toBe('renamed');

  // Only time shows that nothing happens. It is longer than the rest between two counts.
  await expect
    .poll(async () => {
      rmSync(calls, { force: true });
      await sleep(2500);
      return existsSync(calls) && readFileSync(calls, 'utf8').length;
    })
    .toBe(false);
});
