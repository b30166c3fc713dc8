import {
  appendFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { EventCommands } from '../../../src/broker/history/event-commands';
import { EventLog } from '../../../src/broker/history/event-log';
import { findTurns } from '../../../src/broker/history/find-turns';
import { logTo } from '../../../src/broker/log';
import { isRunningPid } from '../../support/processes';

const SMALL = { fileBytes: 1000, totalBytes: 1e6 };
const START = { seq: 0, at: 0 };

function scratch() {
  const dir = mkdtempSync(join(tmpdir(), 'agents-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const folder = join(dir, 'events');
  return { dir, folder, files: () => readdirSync(folder).map((name) => join(folder, name)) };
}

const done = (turn, more = {}) => ({
  ...{ type: 'done', agent: 'a', agentId: 'id-a', host: 'local', project: 'p', turn },
  ...{ message: `m${turn}`, from: null, prompt: `prompt ${turn}`, answer: `answer ${turn}` },
  ...{ outcome: 'done', failure: null, startedAt: turn, endedAt: turn, ...more },
});
const upTo = (count) => Array.from({ length: count }, (_, i) => i + 1);

function filled(folder, count, limits = SMALL) {
  const log = new EventLog(folder, limits);
  for (const turn of upTo(count)) log.append(done(turn));
  return log;
}

async function turnsAfter(log, cursor = START) {
  const events = await log.after(cursor);
  return events.length
    ? [...events.map(({ turn }) => turn), ...(await turnsAfter(log, events.at(-1)))]
    : [];
}

const found = async (log, query) => (await findTurns(log, query)).turns.map(({ turn }) => turn);

test('a reader gets each later event once from any place, across files and restarts', async () => {
  const { folder, files } = scratch();
  const events = upTo(30).map((turn) => new EventLog(folder, SMALL).append(done(turn)));
  expect(events.map(({ seq }) => seq)).toEqual(upTo(30));
  expect(files().length).toBeGreaterThan(5);
  const log = new EventLog(folder, SMALL);
  for (const event of events)
    expect(await turnsAfter(log, event)).toEqual(upTo(30).slice(event.seq));
  expect(statSync(files()[0]).mode & 0o777).toBe(0o600);
});

test('lines of any length are read whole', async () => {
  const log = new EventLog(scratch().folder);
  const lengths = [10, 200_000, 70_000, 70_000, 3_000_000, 10, 122_700, 10];
  const events = lengths.map((length, i) =>
    log.append(done(i + 1, { answer: 'é'.repeat(length / 2) })),
  );
  expect((await findTurns(log, {})).turns.map(({ answer }) => answer.length * 2)).toEqual(lengths);
  for (const event of events)
    expect(await turnsAfter(log, event)).toEqual(upTo(8).slice(event.seq));
});

test('a reader whose list has been deleted and begun again gets the new one', async () => {
  const { folder } = scratch();
  const { last } = filled(folder, 20);
  rmSync(folder, { recursive: true });
  await expect.poll(() => Date.now()).toBeGreaterThan(last.at);
  expect(await turnsAfter(filled(folder, 12), last)).toEqual(upTo(12));
});

test('the oldest files are pruned to keep the size', async () => {
  const { folder, files } = scratch();
  const log = filled(folder, 200, { fileBytes: 1000, totalBytes: 6000 });
  const bytes = files().reduce((sum, file) => sum + statSync(file).size, 0);
  expect(bytes).toBeGreaterThan(3000);
  expect(bytes).toBeLessThan(6300);
  const kept = await turnsAfter(log);
  expect(kept).toEqual(upTo(200).slice(-kept.length));
});

test('a torn or damaged record costs only itself, and CRLF, a BOM and blank lines cost nothing', async () => {
  const { folder, files } = scratch();
  filled(folder, 10);
  const [first] = files();
  writeFileSync(first, `\ufeff${readFileSync(first, 'utf8').replaceAll('\n', '\r\n\r\n')}`);
  appendFileSync(first, '\0\0\0\n{"seq":"endedAt":\n');
  truncateSync(files().at(-1), statSync(files().at(-1)).size - 20);
  const log = new EventLog(folder, SMALL);
  expect(log.append(done(11)).seq).toBe(11);
  expect(await turnsAfter(log)).toEqual([...upTo(9), 11]);
  expect(await found(log, {})).toEqual([...upTo(9), 11]);
});

test('what cannot be written is still read, and is written once that works again', async () => {
  const { folder } = scratch();
  writeFileSync(folder, 'in the way');
  const log = filled(folder, 3);
  expect(await turnsAfter(log)).toEqual([1, 2, 3]);
  expect(await found(log, { message: 'm2' })).toEqual([2]);
  rmSync(folder);
  await log.close();
  expect(await turnsAfter(new EventLog(folder))).toEqual([1, 2, 3]);
});

test('a search is by agent, message and page, and a revised turn replaces the earlier record', async () => {
  const log = filled(scratch().folder, 12);
  log.append(done(13, { agent: 'b', agentId: 'id-b', answer: 'ÉCOLE "agentId":"id-a" (x)\\' }));
  log.append(done(3, { type: 'revised', answer: 'better' }));
  expect(await found(log, { of: { agentId: 'id-b' } })).toEqual([13]);
  expect(await found(log, { of: { agentId: 'id-a' }, grep: 'école' })).toEqual([]);
  for (const grep of ['école', 'e\u0301cole', '"id-a" (x)\\'])
    expect(await found(log, { grep })).toEqual([13]);
  for (const grep of ['answer 3', 'answer .', 'startedAt', 'local'])
    expect(await found(log, { grep })).toEqual([]);
  expect((await findTurns(log, { message: 'm3' })).turns).toMatchObject([{ answer: 'better' }]);
  const { earlier } = await findTurns(log, { limit: 4 });
  expect(await found(log, { limit: 3, before: earlier })).toEqual([8, 9, 10]);
});

test('any part of an answer finds it', async () => {
  const log = new EventLog(scratch().folder, SMALL);
  let turn = 0;
  const text = fc.string({ unit: 'grapheme', maxLength: 6 }).map((each) => each.normalize());
  const finds = fc.asyncProperty(
    text,
    fc.string({ minLength: 1 }),
    text,
    async (before, ascii, part) => {
      log.append(done(++turn, { answer: `${before} \n${ascii} ${part}\t` }));
      expect(await found(log, { grep: `\n${ascii.toUpperCase()} ${part}`, limit: 1 })).toEqual([
        turn,
      ]);
    },
  );
  await fc.assert(finds, { seed: 1, numRuns: 60 });
});

test('a command gets its event on stdin, and one that hangs or fails is ended and logged', async () => {
  const { dir } = scratch();
  const read = (name) => readFileSync(join(dir, name), 'utf8');
  logTo(join(dir, 'log'));
  const on = {
    done: ['sh', '-c', 'sleep 600 & echo $! > "$OUT/pid"; wait'],
    blocked: ['sh', '-c', 'cat > "$OUT/event"; exit 7'],
    failed: ['/no/such/program'],
  };
  const commands = new EventCommands(() => on, { OUT: dir }, 1500);
  onTestFinished(() => commands.stop());
  const question = { text: '$(touch x); `y`' };
  for (const [seq, type] of ['held', 'done', 'blocked', 'failed'].entries())
    commands.run({ seq, type, question });
  await expect.poll(() => read('log')).toMatch(/done command for event 1 timed out/);
  await expect
    .poll(() => read('log'))
    .toMatch(/blocked command for event 2 failed with exit code 7/);
  expect(read('log')).toMatch(/failed command for event 3 did not start: ENOENT/);
  expect(JSON.parse(read('event'))).toEqual({ seq: 2, type: 'blocked', question });
  await expect.poll(() => isRunningPid(Number(read('pid')))).toBe(false);
});
