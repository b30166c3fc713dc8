import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellQuote } from '../../../src/protocol/shell-quote';
import { crashBroker } from '../../support/processes';
import { BASH } from '../../support/sandbox';
import { openTui, paneShows, PREFIX } from '../../tui/view';
import { answerTo } from '../support/real-sandbox';
import { EVENTS, INPUT } from './front';
import { startRelay, withRelay } from './relay';

async function isHeld(box, address, text, reason) {
  const { code, stdout } = await box.run(['send', address, text, '--json']);
  expect(code, stdout).toBe(3);
  await expect.poll(async () => (await box.json('inbox', address)).at(-1).reason).toMatch(reason);
}

const states = async (box) => (await box.json('inbox')).map(({ state }) => state);

/** A `claude` without the flags that Relay adds, which skip every permission check. */
function claudeIn(box) {
  const { command } = box.prepare('claude');
  const file = join(box.dir, 'bin', 'claude');
  mkdirSync(join(box.dir, 'bin'));
  writeFileSync(file, `#!/bin/sh\nexec ${command.map(shellQuote).join(' ')}\n`, { mode: 0o755 });
}

test('in bash, a message waits for a draft and then arrives', async () => {
  const { box, relay } = await withRelay({ a: BASH });
  const terminal = box.terminal(['attach', 'a@r']);
  await terminal.waitFor('$');
  terminal.type('echo mine');
  await terminal.waitFor('echo mine');
  await isHeld(box, 'a@r', 'echo sent $((6 * 7))', /draft/);
  expect(await relay.text('a')).toBe('$ echo mine');

  terminal.type('\r');
  await expect.poll(() => states(box)).toEqual(['delivered']);
  await relay.shows('a', /^\$ echo mine\nmine\n\$ echo sent \$\(\(6 \* 7\)\)\nsent 42\n\$$/);
  await box.ok('send', 'a@r', 'sleep 1; echo slept $?', '--wait');
  expect(await relay.text('a')).toContain('slept 0');
});

test('in Claude Code, a message waits for a draft and then arrives', async () => {
  const { box, relay } = await withRelay({}, { prepare: claudeIn });
  await relay.spawn('c', [join(box.dir, 'bin', 'claude')]);
  await box.reaches('c', { kind: 'claude', status: 'idle', composer: 'empty' });
  const tui = await openTui(box);
  await paneShows(tui, 'c@r', '❯');
  tui.type('my own words');
  await box.reaches('c', { composer: 'draft' });
  await isHeld(box, 'c@r', 'the message', /draft/);
  expect(box.model.prompts()).toEqual([]);

  tui.type('\r');
  await paneShows(tui, 'c@r', answerTo('the message'));
  expect(box.model.prompts()).toEqual(['my own words', 'the message']);
  await expect.poll(() => states(box)).toEqual(['delivered']);
});

test('on this machine, an agent that is started in a shell is known for what it is', async () => {
  const { box, relay } = await startRelay({ prepare: claudeIn });
  await relay.spawn('a');
  await box.ok('host', 'add', 'r', '--relay', relay.state);
  await box.ok('send', 'a@r', join(box.dir, 'bin', 'claude'));
  await box.reaches('a', { kind: 'claude', status: 'idle', composer: 'empty' });
  await box.ok('send', 'a@r', 'hello', '--wait');
  expect(box.model.prompts()).toEqual(['hello']);
});

test("another client's draft holds a message, even one whose echo we did not hear", async () => {
  const { box, relay, front } = await withRelay({ a: BASH });
  await box.reaches('a', { composer: 'empty' });
  front.stall(EVENTS);
  await relay.type('a', 'echo theirs');
  await relay.shows('a', 'theirs');
  await isHeld(box, 'a@r', 'echo ours', /draft|prompt ends/);
  front.restore();
  await relay.type('a', '\r');
  await relay.shows('a', /^\$ echo theirs\ntheirs\n\$ echo ours\nours\n\$$/);
});

test('a draft from before we came, which ends as a prompt does, holds a message', async () => {
  const { box, relay } = await startRelay();
  await relay.spawn('a');
  await relay.shows('a', '$');
  await relay.type('a', 'echo costs 5$ ');
  await relay.shows('a', '5$');
  await box.ok('host', 'add', 'r', '--relay', relay.state);
  await isHeld(box, 'a@r', 'echo ours', /snapshot does not show where the prompt ends/);
  await relay.type('a', '\r');
  await relay.shows('a', /^costs 5\$\n\$ echo ours\nours$/m);
});

test('a message waits out a cut input socket and a crash of ours, and never goes to a successor', async () => {
  const { box, relay, front } = await withRelay({ a: BASH, b: BASH });
  front.cut(INPUT);
  for (const name of 'ab') await isHeld(box, `${name}@r`, 'echo $((6 * 7))', /input connection/);
  await crashBroker(box);
  await relay.release('b');
  await relay.spawn('b');
  front.restore();
  await expect.poll(() => states(box)).toEqual(['delivered', 'cancelled']);
  await relay.shows('a', /^\$ echo .*\n42\n\$$/);
  expect(await relay.text('b')).toBe('$');
});

async function drafting(box, args = []) {
  const terminal = box.terminal(['attach', 'a@r', ...args]);
  await terminal.waitFor('$');
  terminal.type('draft');
  await terminal.waitFor('draft');
  return terminal;
}

const becomes = (relay, mode) => expect.poll(() => relay.mode('a')).toBe(mode);

test("Relay's own messages are held for a draft, counted, and typed when the line is free", async () => {
  const { box, relay } = await withRelay({ a: BASH }, { hosted: true });
  const tui = await openTui(box);
  await paneShows(tui, 'a@r', '$');
  expect(await relay.mode('a')).toBe('auto_inject');
  tui.type('echo mine');
  await becomes(relay, 'manual_flush');
  relay.service.deliver('a', 'from a peer');
  await tui.waitFor('1 pending');
  await isHeld(box, 'a@r', 'echo ours', /Relay has a message of its own/);
  expect(await relay.text('a')).toBe('$ echo mine');

  tui.type('\r');
  await becomes(relay, 'auto_inject');
  await relay.shows('a', 'from a peer');
  // What Relay types is no draft: the mode has been set twice, and this is the third time.
  const { revision } = await relay.of('a', 'PUT', 'delivery-mode', { mode: 'auto_inject' });
  expect(revision).toBe('3');
  await expect.poll(() => states(box)).toEqual(['delivered']);
  await box.shows('a@r', /^ours$/m);
  expect(await box.ok('read', 'a@r', '--lines', '200')).toMatch(
    /^\$ echo mine\nmine\n[^]*from a peer[^]*\n\$ echo ours\nours\n/,
  );
});

test('the delivery mode is restored on detach, on a stop and after a crash of ours', async () => {
  const { box, relay } = await withRelay({ a: BASH }, { hosted: true });
  const endings = [
    (terminal) => terminal.type(`${PREFIX}d`),
    (terminal) => terminal.pty.kill('SIGKILL'),
    () => box.ok('broker', 'stop'),
    async () => {
      await crashBroker(box);
      expect(await relay.mode('a')).toBe('manual_flush');
    },
  ];
  for (const end of endings) {
    const terminal = await drafting(box);
    await becomes(relay, 'manual_flush');
    await end(terminal);
    await terminal.exited;
    if (end === endings.at(-1)) await box.ok('broker', 'start');
    await becomes(relay, 'auto_inject');
    await relay.type('a', '\x15');
    await relay.shows('a', /^\$$/);
  }
});

test('a mode that another client has set is theirs, and --passthrough and --view set none', async () => {
  const { box, relay } = await withRelay({ a: BASH }, { hosted: true });
  const set = (mode) => relay.of('a', 'PUT', 'delivery-mode', { mode });
  const passing = await drafting(box, ['--passthrough']);
  await box.terminal(['attach', 'a@r', '--view']).waitFor('draft');
  await box.reaches('a', { composer: 'draft' });
  passing.type('\x15');
  await box.reaches('a', { composer: 'empty' });
  expect((await set('auto_inject')).revision).toBe('1');

  const terminal = await drafting(box);
  await terminal.waitFor('0 pending');
  await set('manual_flush');
  terminal.type('\x15');
  await box.reaches('a', { composer: 'empty', notice: null });
  expect(await relay.mode('a')).toBe('manual_flush');
});

test('a broker that refuses the mode is asked once, and typing goes on', async () => {
  const { box, relay } = await withRelay({ a: BASH });
  const terminal = await drafting(box);
  await terminal.waitFor('Relay cannot hold its messages');
  await box.reaches('a', { notice: null });
  terminal.type('\x15');
  await box.reaches('a', { composer: 'empty' });
  terminal.type('again');
  await box.reaches('a', { composer: 'draft' });
  terminal.type(' and on');
  await relay.shows('a', '$ again and on');
  expect(await box.agent('a')).toMatchObject({ notice: null });
});
