import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import * as z from 'zod';
import { AgentRecord } from '../../../src/broker/agent-record';
import { Store } from '../../../src/broker/store/store';
import { clientOf } from '../../support/clients';
import { crashBroker, isRunningPid } from '../../support/processes';
import { filesOf } from '../../support/resources';
import { Sandbox } from '../../support/sandbox';

// No real limit fails just one read, and leaves the listing of its folder alone.
vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  return { ...fs, readFileSync: vi.fn(fs.readFileSync) };
});

const recordFile = (box, { id }) => join(box.home.state, 'agents', `${id}.json`);

/** macOS has no such device. */
const withFullDevice = test.runIf(process.platform === 'linux');

test('agents, their order, their quiet screens and the layout outlast a crash, in private files', async () => {
  const box = new Sandbox();
  for (const name of ['c', 'a', 'b'])
    await box.spawn(name, ['sh', '-c', 'echo "this is $AGENTS_NAME"; cat']);
  await box.ok('rename', 'a', 'z');
  await clientOf(box).call('setLayout', { layout: { zoomed: true } });
  await expect
    .poll(() => filesOf(box).filter((file) => /screens.*json$/.test(file)))
    .toHaveLength(3);
  await crashBroker(box);

  expect(await box.json('ls')).toMatchObject(
    ['c', 'z', 'b'].map((name) => ({ name, status: 'gone' })),
  );
  expect(await box.ok('read', 'z')).toBe('this is a\n');
  expect(await clientOf(box).call('getLayout', {})).toEqual({ layout: { zoomed: true } });
  expect(new Set(filesOf(box).map((file) => statSync(file).mode & 0o777))).toEqual(
    new Set([0o600]),
  );
});

test('a damaged file is set aside and named, a half-written one is cleared, and the rest loads', async () => {
  const box = new Sandbox();
  const [a, b] = [await box.spawn('a'), await box.spawn('b')];
  await box.ok('broker', 'stop');
  writeFileSync(recordFile(box, a), '{"version":1,"da');
  writeFileSync(`${recordFile(box, b)}.tmp`, '{');
  const saved = JSON.stringify(JSON.parse(readFileSync(recordFile(box, b), 'utf8')), null, 2);
  writeFileSync(recordFile(box, b), `\ufeff${saved.replaceAll('\n', '\r\n')}\r\n\r\n`);

  const { stdout, stderr } = await box.run(['ls', '--json']);
  expect(JSON.parse(stdout)).toMatchObject([{ name: 'b' }]);
  expect(readFileSync(/set aside as (.*)/.exec(stderr)[1], 'utf8')).toBe('{"version":1,"da');
  expect((await box.run(['broker', 'status'])).stderr).toContain(recordFile(box, a));
  expect(filesOf(box).filter((file) => file.endsWith('.tmp'))).toEqual([]);
});

test('a file from a newer version is refused, untouched', async () => {
  const box = new Sandbox();
  const file = recordFile(box, await box.spawn('a'));
  await box.ok('broker', 'stop');
  writeFileSync(file, '{"version":2,"shape":"unknown"}');
  expect(await box.run(['ls'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${file} is from a newer version`),
  });
  expect(readFileSync(file, 'utf8')).toBe('{"version":2,"shape":"unknown"}');
});

withFullDevice(
  'a full disk or an unusable folder fails that command, and the agents run on',
  async () => {
    const box = new Sandbox();
    const agent = await box.spawn('a', ['cat']);
    symlinkSync('/dev/full', `${recordFile(box, agent)}.tmp`);
    expect(await box.run(['rename', 'a', 'b'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no space left'),
    });

    const folder = join(box.home.state, 'agents');
    await expect.poll(() => readdirSync(folder)).toEqual([`${agent.id}.json`]);
    renameSync(folder, `${folder}.away`);
    writeFileSync(folder, '');
    expect(await box.run(['spawn', 'c', '--', 'touch', 'ran'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`cannot write to ${folder}`),
    });
    rmSync(folder);
    renameSync(`${folder}.away`, folder);

    await box.spawn('c');
    expect(await box.json('ls')).toMatchObject([{ name: 'a', pid: agent.pid }, { name: 'c' }]);
    expect([isRunningPid(agent.pid), readdirSync(box.env.HOME)]).toEqual([true, []]);
  },
);

test('whatever a file holds, it loads, or is kept aside, or is refused as newer', () => {
  const folder = join(new Sandbox().dir, 'agents');
  const envelope = fc.record({
    version: fc.oneof(fc.constant(1), fc.jsonValue()),
    data: fc.jsonValue(),
  });
  const content = fc.oneof(
    fc.uint8Array(),
    fc.json(),
    envelope.map((value) => JSON.stringify(value)),
  );
  fc.assert(
    fc.property(content, (bytes) => {
      rmSync(folder, { recursive: true, force: true });
      mkdirSync(folder);
      writeFileSync(join(folder, '%x.json'), bytes);
      const store = new Store(join(folder, '..'));
      try {
        expect([
          store.collection('agents', AgentRecord).load().size,
          store.warnings.length,
        ]).toEqual([0, 1]);
      } catch (error) {
        expect(error.message).toMatch(/newer version/);
      }
      expect(readdirSync(folder).map((name) => readFileSync(join(folder, name)))).toEqual([
        Buffer.from(bytes),
      ]);
    }),
  );
});

withFullDevice(
  'a save that failed is made once the disk has room, and one that was only proposed is not',
  async () => {
    const { dir } = new Sandbox();
    const notes = new Store(dir).collection('notes', z.string());
    await notes.save('kept', 'old');
    for (const key of ['kept', 'refused'])
      symlinkSync('/dev/full', join(dir, `notes/${key}.json.tmp`));
    await expect(notes.save('kept', 'new')).rejects.toThrow('no space left');
    await expect(notes.propose('refused', 'new')).rejects.toThrow('no space left');

    await expect.poll(() => readFileSync(join(dir, 'notes/kept.json'), 'utf8')).toContain('new');
    expect(await notes.settled()).toBe(true);
    expect(readdirSync(join(dir, 'notes'))).toEqual(['kept.json']);
  },
);

test('a file that cannot be read for want of descriptors is not taken for damaged', async () => {
  const { dir } = new Sandbox();
  await new Store(dir).collection('notes', z.string()).save('a', 'text');
  const store = new Store(dir);
  vi.mocked(readFileSync).mockImplementationOnce(() => {
    throw Object.assign(new Error('EMFILE: too many open files'), { code: 'EMFILE' });
  });
  expect(() => store.collection('notes', z.string()).load()).toThrow('too many open files');
  expect(store.collection('notes', z.string()).load()).toEqual(new Map([['a', 'text']]));
});

test('the held messages of an agent whose record is damaged wait for it to be mended', async () => {
  const box = new Sandbox();
  const file = recordFile(box, await box.spawn('a', ['sleep', '1000']));
  await box.run(['send', 'a', 'hello']);
  await box.ok('broker', 'stop');
  const record = readFileSync(file);
  writeFileSync(file, '{');
  await box.ok('broker', 'start');
  await box.ok('broker', 'stop');
  writeFileSync(file, record);
  expect(await box.agent('a')).toMatchObject({ held: 1 });
});
