import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { clientOf, drive } from '../../support/clients';
import { BASH } from '../../support/sandbox';
import { keyLogger, mouse, openTui, paneShows, panesOf, PREFIX, showsPanes } from '../../tui/view';
import { EVENTS, INPUT } from './front';
import { withRelay } from './relay';

const MOUSE_ON = '\x1b[?1003h\x1b[?1006h';

test('nine workers are live in one TUI, and Ctrl+C reaches the focused one', async () => {
  const names = [...'abcdefghi'];
  const { box, relay } = await withRelay();
  for (const name of names) await relay.spawn(name);
  const tui = await openTui(box, { cols: 200, rows: 50 });
  await showsPanes(tui, `*${names.map((name) => `${name}@r`).join(' ')}`);
  for (const name of names)
    await relay.type(name, `sh -c 'echo ${name} runs$0; exec sleep 999' .\n`);
  for (const name of names) await paneShows(tui, `${name}@r`, `${name} runs.`);

  tui.type(`${PREFIX}5\x03`);
  await paneShows(tui, 'e@r', /\^C\n\$/);
  tui.type('echo status $?\r');
  await paneShows(tui, 'e@r', 'status 130');
  const interrupted = panesOf(tui).filter(({ text }) => text.includes('^C'));
  expect(interrupted.map(({ name }) => name)).toEqual(['e@r']);

  await relay.release('i');
  await relay.spawn('late');
  await showsPanes(tui, 'a@r b@r c@r d@r *e@r f@r g@r h@r late@r');
});

test('with only the input socket cut, 200 mouse reports give one message, and typing works again', async () => {
  const { box, relay, front } = await withRelay({ a: keyLogger(MOUSE_ON) });
  const tui = await openTui(box);
  const { x, y } = await paneShows(tui, 'a@r', 'ready');
  tui.type('before ');
  await relay.shows('a', 'before');
  const { link, notices } = drive(box, await box.agent('a'));
  await expect.poll(() => link.state.phase).toBe('live');

  front.cut(INPUT);
  await tui.waitFor('input lost');
  for (let count = 0; count < 200; count++) {
    tui.type(mouse(35, x + (count % 50), y + 2));
    link.write(mouse(count % 2 ? 35 : 64, count % 50, 2));
  }
  const attempts = front.attempts(INPUT);
  await expect.poll(() => front.attempts(INPUT)).toBeGreaterThan(attempts + 1);
  await relay.type('a', 'meanwhile ');
  await paneShows(tui, 'a@r', 'meanwhile');
  expect(notices).toEqual(['lost']);
  expect(tui.text().match(/input lost/g)).toHaveLength(1);
  expect(await box.run(['keys', 'a@r', 'x'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('input connection'),
  });

  front.restore();
  await tui.waitFor('input restored');
  tui.type('after');
  await relay.shows('a', /^ready before meanwhile after$/);
  expect(notices).toEqual(['lost', 'restored']);
  expect(front.attempts(EVENTS)).toBe(1);
});

describe.each([
  ['generation', []],
  ['pids', ['generation', 'offset']],
])('a worker replaced under its name, told by its %s, gets none of our keys', (_by, without) => {
  const faults = {
    'with the input socket cut': (front) => front.cut(INPUT),
    'with the input socket left open': () => {},
    'with the input socket left open and the events unheard': (front) => front.stall(EVENTS),
  };
  test.each(Object.keys(faults))('%s', async (fault) => {
    const { box, relay, front } = await withRelay({ a: keyLogger() }, { without });
    const tui = await openTui(box);
    await paneShows(tui, 'a@r', 'ready');
    tui.type('old');
    await paneShows(tui, 'a@r', 'ready old');

    faults[fault](front);
    const isCut = fault.includes('cut');
    const typing =
      isCut || fault.endsWith('open') ? setInterval(() => tui.type('k'), 10) : undefined;
    try {
      await relay.release('a');
      // Relay would keep a key that is already on its way until the spawn has ended.
      if (typing) await expect.poll(() => front.open(INPUT).length, { interval: 1 }).toBe(0);
      await relay.spawn('a', keyLogger());
      await relay.shows('a', 'ready');
      if (isCut) front.restore();
      tui.type('stray');
      await tui.waitFor('replaced by a new process');
    } finally {
      clearInterval(typing);
    }
    front.restore();
    await expect.poll(() => front.open(INPUT).length).toBe(0);

    tui.type(`${PREFIX}rnew`);
    await relay.shows('a', 'new');
    expect(await relay.text('a')).toBe('ready new');
  });
});

test('nothing is sent while the events socket is down, and the same pane goes on afterwards', async () => {
  const { box, relay, front } = await withRelay({ a: keyLogger() });
  const terminal = box.terminal(['attach', 'a@r']);
  await terminal.waitFor('ready');
  terminal.type('one ');
  await terminal.waitFor('one');

  front.cut(EVENTS);
  await expect.poll(() => box.agent('a')).toMatchObject({ status: 'unreachable' });
  await expect.poll(() => front.open(INPUT).length).toBe(0);
  terminal.type('lost ');
  expect((await box.run(['keys', 'a@r', 'x'])).code).toBe(1);
  expect((await box.run(['wait', 'a@r', '--timeout', '3'])).code).toBe(3);
  await relay.type('a', 'unseen ');

  front.restore();
  await terminal.waitFor('input restored');
  await terminal.waitFor('unseen');
  terminal.type('two');
  await relay.shows('a', /^ready one unseen two$/);
});

test('a worker that stops reading gets each key once when it reads again', async () => {
  const { box, relay, front } = await withRelay();
  const [go, got] = [join(box.dir, 'go'), join(box.dir, 'got')];
  const script =
    'stty raw -echo; printf ready; until [ -e "$0" ]; do sleep 0.1; done; exec cat >"$1"';
  const agent = await box.spawn('a@r', [...BASH, '-c', script, go, got]);
  await box.shows('a@r', 'ready');
  const { link, notices } = drive(box, agent);
  let sent = Array.from({ length: 20_000 }, (_, at) => `${at}é`).join(' ');
  link.write(sent);
  await expect.poll(() => notices).toEqual(['backpressure']);

  // Relay gives up on a write after 5 s. Two of those are longer than a pong may otherwise take.
  const timeouts = () => front.open(INPUT)[0].received.split('"code":"worker_timeout"').length - 1;
  for (const count of [1, 2]) {
    for (const key of `key ${count}`) link.write(key);
    sent += `key ${count}`;
    await expect.poll(timeouts).toBeGreaterThanOrEqual(count);
  }
  const { reason } = await clientOf(box).call('explain', { agent: { id: agent.id } });
  expect(reason).toBe('it is not reading its input');

  writeFileSync(go, '');
  link.write('.');
  await expect.poll(() => existsSync(got) && readFileSync(got, 'utf8').at(-1)).toBe('.');
  expect(readFileSync(got, 'utf8')).toBe(`${sent}.`);
  await expect.poll(() => notices).toEqual(['backpressure', 'drained']);
  expect(front.attempts(INPUT)).toBe(1);
  expect(await relay.text('a')).toBe('ready');
});
