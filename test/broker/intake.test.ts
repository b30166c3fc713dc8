import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Intake } from '../../src/broker/intake';
import { Screen } from '../../src/terminal/screen';
import { clientOf, drive, view } from '../support/clients';
import { Sandbox } from '../support/sandbox';
import { anyOutput, anySequence } from '../terminal/program-output';

const size = { cols: 200, rows: 50 };
/** Each writes every cell of the screen. */
const COSTLY = '\x1bc\x1b#8a\x1b[99999999b\x1b[99999L\x1b[99999S\x1b[?1049h\x1b[2J';

function open() {
  const screen = new Screen({ size, scrollback: 100 });
  const pauses = [];
  const writes = [];
  const waiting = [];
  const source = {
    setPaused: (paused) => pauses.push(paused),
    poll: () => waiting.length && intake.push(Buffer.from(waiting.shift())),
  };
  const intake = new Intake(screen, source, (bytes, costly) => writes.push({ bytes, costly }));
  return { screen, intake, pauses, writes, waiting };
}

test('a trickle is fetched on the tick, but never kept from whoever acts on the screen', async () => {
  const { screen, intake, pauses, waiting } = open();
  const rests = () => {
    for (const text of ['.', '\r']) intake.push(Buffer.from(text));
    return pauses.at(-1);
  };
  await expect.poll(rests).toBe(true);
  waiting.push('by the tick');
  await expect.poll(() => screen.rowText(0)).toBe('by the tick');
  await expect.poll(() => pauses.at(-1)).toBe(false);

  await expect.poll(rests).toBe(true);
  waiting.push('\nAllow?');
  intake.catchUp();
  expect(screen.rowText(1)).toBe('Allow?');
  expect(rests()).toBe(false);
});

test('a trickle from a real program arrives whole, and so does its exit', async () => {
  const box = new Sandbox();
  await box.spawn('slow', [
    'sh',
    '-c',
    'for n in $(seq 150); do echo $n; sleep 0.01; done; exit 3',
  ]);
  await expect.poll(async () => (await box.agent('slow')).exitCode).toBe(3);
  const lines = (await box.ok('read', 'slow', '--lines', '150')).trimEnd().split('\n');
  expect(lines).toEqual(Array.from({ length: 150 }, (_, n) => String(n + 1)));
});

test('costly output is taken in slices, whole and in order, while the program waits', async () => {
  const { screen, intake, pauses, writes } = open();
  const output = Buffer.from(`${COSTLY.repeat(200)}\x1bc${'日本\r'.repeat(20_000)}end`);
  intake.push(output);
  expect(writes).toMatchObject([{ costly: true }]);
  expect(pauses).toEqual([true]);
  await expect.poll(() => screen.rowText(0)).toBe('end');
  expect(pauses).toEqual([true, false]);
  expect(Buffer.concat(writes.map(({ bytes }) => bytes)).equals(output)).toBe(true);
});

test.each([
  ['sequences that each write the whole screen', '', COSTLY],
  ['random sequences', '', fc.sample(fc.oneof(anySequence, anyOutput), 2000).join('')],
  ['an OSC string without end', '\x1b]0;', 'title '],
  ['a DCS string without end', '\x1bP+q', '544e'],
  ['parameters without end', '\x1b[', '1;'],
  ['marks without end', 'e', '\u0301'],
  ['queries whose answers are not read', '', '\x1b[6n\x1b[c'],
])('the broker and other panes go on beside %s', async (_, start, unit) => {
  const box = new Sandbox({ NODE_OPTIONS: '--max-old-space-size=96' });
  const file = join(box.dir, 'output');
  writeFileSync(file, unit.repeat(Math.ceil(1e6 / unit.length)));
  const typist = await box.spawn('typist', ['cat']);
  const script = 'stty raw -echo; printf %s "$0"; while cat "$1"; do :; done';
  const command = ['sh', '-c', script, start, file];
  const client = clientOf(box);
  await client.call('spawn', { name: 'loud', size, command });
  const { link } = drive(box, typist);
  const viewer = view(box, typist);
  await expect.poll(() => link.state.phase).toBe('live');
  // Unsliced, each turn of the broker's loop takes seconds, and the test runs out of time.
  for (let count = 1; count <= 40; count++) {
    link.write(Buffer.from('x'));
    await expect.poll(viewer.text, { interval: 5 }).toBe('x'.repeat(count));
  }
  await client.call('remove', { agent: { name: 'loud' } });
  expect(readFileSync(box.home.log, 'utf8')).not.toContain('could not');
});

test('no output is lost from the scrollback when a program floods and exits', async () => {
  const box = new Sandbox();
  await box.spawn('seq', ['seq', '300000']);
  await expect.poll(async () => (await box.agent('seq')).status).toBe('exited');
  const lines = (await box.ok('read', 'seq', '--lines', '10000')).trimEnd().split('\n');
  expect(lines).toEqual(Array.from({ length: 10_000 }, (_, n) => String(290_001 + n)));
});

test('a build that prints line by line is not held back by a terminal of 1 KiB, as on macOS', () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const line = Buffer.alloc(64, 'x');
  /** The share of ten seconds' lines that a program gets out, if it has one each millisecond. */
  const shareWritten = (assumedCapacity) => {
    let [paused, waiting, written] = [false, [], 0];
    const poll = () => waiting.length > 0 && intake.push(Buffer.concat(waiting.splice(0)));
    const source = { setPaused: (now) => (paused = now), poll };
    const screen = { writeUntil: (bytes) => ({ whole: bytes, taken: bytes.length }) };
    const intake = new Intake(screen, source, () => {}, assumedCapacity);
    for (let ms = 0; ms < 10_000; ms++) {
      if (waiting.length * line.length < 1024) written += Math.sign(waiting.push(line));
      if (!paused) poll();
      vi.advanceTimersByTime(1);
    }
    waiting = [];
    vi.advanceTimersByTime(1000);
    return written / 10_000;
  };
  expect(shareWritten(65_536)).toBeLessThan(0.5);
  expect(shareWritten(1024)).toBeGreaterThan(0.95);
});
