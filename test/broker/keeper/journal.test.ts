import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync, writevSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Journal, newJournalKey, Replay } from '../../../src/broker/keeper/journal';
import { JournalFiles } from '../../../src/broker/keeper/journal-files';
import { StreamFacts } from '../../../src/kinds/read/stream-facts';
import { Screen } from '../../../src/terminal/screen';

// A disk that is full for one write takes a mount, and so a privilege.
vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  return { ...fs, writevSync: vi.fn(fs.writevSync) };
});

const KEY = newJournalKey();

function newScreen() {
  const screen = new Screen({ size: { cols: 20, rows: 4 }, scrollback: 50 });
  return { screen, facts: new StreamFacts(screen) };
}

const pictureOf = ({ screen, facts }) => [screen.history(0, 1e9), screen.modes, facts.save()];

function newPaths() {
  const dir = mkdtempSync(join(tmpdir(), 'agents-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return [join(dir, 'a'), join(dir, 'b')];
}

function writer(files) {
  const live = { ...newScreen(), notes: {} };
  const journal = new Journal(files, { ...live, unparsed: () => [], notes: () => live.notes }, KEY);
  const output = (text) => {
    journal.output(Buffer.from(text));
    live.facts.wrote(live.screen.write(text));
  };
  return { live, journal, output };
}

function replayed(paths, { ends = true } = {}) {
  const files = JournalFiles.open(paths);
  const replay = new Replay(files);
  const copy = newScreen();
  const drawn = replay.draw(copy.screen, copy.facts);
  const notes = replay.notes(KEY);
  if (ends) replay.end();
  files.close();
  return { ...copy, drawn, notes, whole: replay.whole };
}

const PIECES = [
  '$ ',
  'text ',
  '\r\n',
  '\x1b[3',
  '1m',
  '\x1b[?2004h',
  '\x1b[?2004l',
  '\x1b[A',
  '日本',
];

test('whatever has happened, and wherever the checkpoints fell, a replay gives the same screen and notes', () => {
  const paths = newPaths();
  const table = fc.dictionary(
    fc.constantFrom('a', 'b'),
    fc.oneof(fc.nat(3), fc.dictionary(fc.constantFrom('x', 'y'), fc.nat(3))),
    { noNullPrototype: true },
  );
  const step = fc.oneof(
    { weight: 8, arbitrary: fc.record({ text: fc.constantFrom(...PIECES) }) },
    fc.record({
      size: fc.record({
        cols: fc.integer({ min: 5, max: 30 }),
        rows: fc.integer({ min: 2, max: 6 }),
      }),
    }),
    fc.record({ notes: table }),
    fc.constant({}),
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
      for (const path of paths) rmSync(path, { force: true });
      const { live, journal, output } = writer(JournalFiles.open(paths));
      for (const { text, size, notes } of steps) {
        if (text) output(text);
        else if (size) {
          live.screen.resize(size);
          live.facts.resized();
          journal.resized(size);
        } else if (notes) {
          live.notes = notes;
          journal.note();
        } else journal.checkpoint();
      }
      journal.close();
      const copy = replayed(paths);
      expect(copy.notes).toEqual(live.notes);
      expect(pictureOf(copy)).toEqual(pictureOf(live));
    }),
    { numRuns: 60 },
  );
});

test('notes go on across brokers, and are not to be read in the files', () => {
  const paths = newPaths();
  const notes = [{ input: { tail: 'hunter' } }, { input: { tail: 'hunter2' }, turns: 1 }];
  for (const each of notes) {
    const files = JournalFiles.open(paths);
    new Replay(files).end();
    const { live, journal } = writer(files);
    live.notes = each;
    journal.note();
    journal.close();
    expect(replayed(paths).notes).toEqual(each);
  }
  expect(paths.map((path) => readFileSync(path, 'latin1')).join()).not.toContain('hunter');
});

test('a file that is cut or changed anywhere gives a screen that there once was', () => {
  const paths = newPaths();
  const { live, journal, output } = writer(JournalFiles.open(paths));
  const text = ({ screen }) => screen.lines(0, 1e9).join('\n');
  const past = [text(live)];
  for (let n = 0; n < 12; n++) {
    output(`line ${n}\r\n`);
    past.push(text(live));
    if (n % 5 === 4) journal.checkpoint();
  }
  journal.close();
  const contents = paths.map((path) => readFileSync(path));
  fc.assert(
    fc.property(fc.nat(1), fc.nat(), fc.boolean(), (side, place, isCut) => {
      const bytes = Buffer.from(contents[side]);
      const at = place % bytes.length;
      bytes[at] ^= 0x55;
      writeFileSync(paths[side], isCut ? bytes.subarray(0, at) : bytes);
      writeFileSync(paths[1 - side], contents[1 - side]);
      const copy = replayed(paths);
      expect(copy.drawn).toBe(true);
      expect(past.slice(5)).toContain(text(copy));
    }),
  );
});

test('output whose replay has twice not ended is left out, and then the checkpoint too', () => {
  const paths = newPaths();
  const { journal, output } = writer(JournalFiles.open(paths));
  output('kept ');
  journal.checkpoint();
  output('deadly');
  journal.close();
  const crash = () => replayed(paths, { ends: false }).screen.rowText(0);
  expect(crash()).toBe('kept deadly');
  expect(replayed(paths).whole).toBe(true);
  expect([crash(), crash(), crash(), crash()]).toEqual(['kept deadly', 'kept deadly', 'kept', '']);
});

test('a flood does not make the files grow', async () => {
  const paths = newPaths();
  const { journal } = writer(JournalFiles.open(paths));
  const read = Buffer.alloc(32_768, 'x');
  for (let n = 0; n < 1000; n++) {
    journal.output(read);
    await nextTurn();
  }
  journal.close();
  expect(Math.max(...paths.map((path) => statSync(path).size))).toBeLessThan(1.2e6);
});

test('on a full disk nothing throws, no stale screen is left, and it catches up', async () => {
  const paths = newPaths();
  const files = JournalFiles.open(paths);
  const { journal, output } = writer(files);
  output('one ');
  vi.mocked(writevSync).mockImplementationOnce(() => 1);
  output('two ');
  expect(paths.map((path) => statSync(path).size)).toEqual([0, 0]);
  output('three');
  await expect.poll(() => files.checkpointBytes).toBeGreaterThan(0);
  expect(replayed(paths).screen.rowText(0)).toBe('one two three');
  journal.close();
});
