// Boxes in the grid, and a link that drops.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crashBroker, killBroker } from '../../support/processes';
import { Sandbox } from '../../support/sandbox';
import { PREFIX, cellAt, keyLogger, openTui, paneShows, showsPanes } from '../../tui/view';
import { DevBox } from '../support/dev-box';

const WIDE = { cols: 160, rows: 30 };

/** A TUI with a shell on a box, which has the focus, and one here. */
async function grid() {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  await laptop.spawn('far@box');
  await laptop.spawn('near');
  const terminal = await openTui(laptop, WIDE);
  await runs(terminal, 'far@box', 'first');
  return { laptop, box, terminal };
}

/** Waits until the focused pane's shell is connected, and has it print a word. */
async function runs(terminal, name, word) {
  await paneShows(terminal, name, /idle|done/, 'top');
  terminal.type(`echo ${word}-$((1 + 1))\r`);
  await paneShows(terminal, name, `${word}-2`);
}

test('a cut link dims its panes and drops their keys, the rest works on, and it comes back', async () => {
  const { laptop, box, terminal } = await grid();
  const tried = box.network.attempts;
  box.network.cut();
  await paneShows(terminal, 'far@box', 'unreachable', 'top');
  const pane = await paneShows(terminal, 'far@box', 'keys are dropped', 'bottom');
  expect(pane.text).toContain('first-2');
  expect(cellAt(terminal.xterm, pane.x, pane.y + 1).isDim()).toBeTruthy();
  expect(terminal.lines().at(-1)).toContain('box unreachable');

  terminal.type(`echo dropped\r${PREFIX}2`);
  await runs(terminal, 'near', 'local');
  await box.machine.ok('keys', 'far', 'echo meanwhile', 'Enter');
  // By the sixth try the pane's own sockets have given up.
  await expect.poll(() => box.network.attempts).toBeGreaterThanOrEqual(tried + 6);
  box.network.restore();
  await paneShows(terminal, 'far@box', /^meanwhile$/m);
  terminal.type(`${PREFIX}1`);
  await runs(terminal, 'far@box', 'again');
  expect(cellAt(terminal.xterm, pane.x, pane.y + 1).isDim()).toBeFalsy();
  expect(await laptop.ok('read', 'far@box')).not.toContain('dropped');
});

test('a half-open link is given up at both ends, and the keys that it held never arrive', async () => {
  const { box, terminal } = await grid();
  box.network.freeze();
  terminal.type('echo stale\r');
  await paneShows(terminal, 'far@box', 'no answer', 'bottom');
  await expect.poll(() => box.running('bridge')).toEqual([]);
  box.network.restore();
  await runs(terminal, 'far@box', 'again');
  expect(await box.machine.ok('read', 'far')).not.toContain('stale');
  expect(box.clients()).toHaveLength(1);
});

test('a machine that wakes does not wait for a try from before its sleep', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  await laptop.spawn('far@box');
  // All that a process sees of a sleep is that the wall clock has jumped.
  const clock = join(laptop.dir, 'clock.cjs');
  const jump = 'const { now } = Date; Date.now = () => now() + 3_600_000;';
  writeFileSync(clock, `process.on('SIGUSR2', () => { ${jump} });`);
  box.network.freeze();
  const tried = box.network.attempts;
  const terminal = await openTui(laptop, { ...WIDE, env: { NODE_OPTIONS: `--require ${clock}` } });
  await expect.poll(() => box.network.attempts).toBe(tried + 1);
  box.network.move();
  terminal.pty.kill('SIGUSR2');
  await runs(terminal, 'far@box', 'awake');
  expect(terminal.output).not.toContain('box unreachable');
});

test('the first frame and a detach do not wait for a box that never answers', async () => {
  const { laptop, box, terminal: first } = await grid();
  await first.close();
  box.network.freeze();
  const terminal = await openTui(laptop, WIDE);
  await showsPanes(terminal, '*far@box near');
  expect(terminal.lines().at(-1)).toContain('box connecting');
  terminal.type(`${PREFIX}d`);
  expect(await terminal.exited).toBe(0);
  await expect.poll(() => box.clients()).toEqual([]);
});

test('a pane of a box takes keys from the first frame that shows its screen', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  await laptop.spawn('a@box', keyLogger('\x1b[?2004h'));
  box.network.roundTripMs = 50;
  // The screen and the box's list of agents travel side by side, and either may come first.
  for (const word of ['one', 'two', 'three', 'four', 'five', 'six']) {
    const terminal = await openTui(laptop, WIDE);
    const { top } = await paneShows(terminal, 'a@box', 'ready');
    expect(top).not.toContain('unreachable');
    terminal.type(`\x1b[200~${word}\x1b[201~`);
    await paneShows(terminal, 'a@box', `^[[200~${word}^[[201~`);
    await terminal.close();
  }
});

test('a process that replaced another in an outage gets no key until prefix r', async () => {
  const { laptop, box, terminal } = await grid();
  // With no other pane, the focus comes to the new process without the person's choosing it.
  await laptop.ok('rm', 'near');
  box.network.cut();
  await paneShows(terminal, 'far@box', 'unreachable', 'top');
  await box.machine.ok('rm', 'far');
  await box.machine.spawn('far', keyLogger());
  box.network.restore();
  await paneShows(terminal, 'far@box', 'replaced by a new process', 'bottom');
  await showsPanes(terminal, '*far@box');
  terminal.type(`wrong${PREFIX}rright`);
  await paneShows(terminal, 'far@box', /^ready right$/m);
});

test("a pane carries on, with the same process, through a kill of its box's broker", async () => {
  const { box, terminal } = await grid();
  const { instance, pid } = await box.machine.agent('far');
  await killBroker(box.machine);
  await paneShows(terminal, 'far@box', 'input restored', 'bottom');
  await runs(terminal, 'far@box', 'again');
  await paneShows(terminal, 'far@box', /first-2[^]*again-2/);
  expect(await box.machine.agent('far')).toMatchObject({ instance, pid });
});

test('after a reboot the agents resume on the box, and a `broker stop` there is not undone', async () => {
  const { box, terminal } = await grid();
  const before = await box.machine.agent('far');
  box.network.cut();
  await crashBroker(box.machine);
  box.network.restore();
  await paneShows(terminal, 'far@box', 'replaced by a new process', 'bottom');
  terminal.type(`${PREFIX}r`);
  await runs(terminal, 'far@box', 'resumed');
  expect((await box.machine.agent('far')).instance).not.toBe(before.instance);

  await box.machine.ok('broker', 'stop');
  await paneShows(terminal, 'far@box', 'its broker is not running', 'bottom');
  box.network.cut();
  await paneShows(terminal, 'far@box', 'reconnecting', 'bottom');
  box.network.restore();
  await paneShows(terminal, 'far@box', 'its broker is not running', 'bottom');
  expect((await box.machine.run(['broker', 'status'])).code).toBe(1);

  terminal.type(`${PREFIX}r`);
  await paneShows(terminal, 'far@box', 'resumes it', 'bottom');
  expect(await box.machine.agent('far')).toMatchObject({ status: 'gone' });
  terminal.type(`${PREFIX}r`);
  await runs(terminal, 'far@box', 'once-more');
});

test('a box that needs a passphrase is marked, and prefix r lends the terminal to ssh', async () => {
  const { box, terminal } = await grid();
  box.sshd.lockKey('open sesame');
  box.network.cut();
  box.network.restore();
  await paneShows(terminal, 'far@box', 'logs in; authentication failed', 'bottom');
  expect(terminal.lines().at(-1)).toContain('box locked');
  expect(terminal.output).not.toContain('passphrase');

  terminal.type(`${PREFIX}r`);
  await terminal.waitFor('Enter passphrase');
  expect(terminal.xterm.buffer.active.type).toBe('normal');
  // ssh misses a Ctrl+C that comes between its prompt and its read.
  await expect
    .poll(() => (terminal.type('\x03'), terminal.text()), { interval: 1500 })
    .toContain('the login was cancelled');
  await paneShows(terminal, 'far@box', 'logs in', 'bottom');

  // It works from another pane too, for a box that has none.
  terminal.type(`${PREFIX}2`);
  await runs(terminal, 'near', 'local');
  terminal.type(`${PREFIX}r`);
  await terminal.waitFor(/Enter passphrase[^]*Enter passphrase/);
  terminal.type('open sesame\r');
  await showsPanes(terminal, 'far@box *near');
  terminal.type(`${PREFIX}1`);
  await runs(terminal, 'far@box', 'again');
  expect(terminal.output).not.toContain('sesame');
  terminal.type(`${PREFIX}d`);
  expect(await terminal.exited).toBe(0);
  await expect.poll(() => box.clients()).toEqual([]);
});

test('attach outlasts an outage, and keys typed just before a detach arrive', async () => {
  const laptop = new Sandbox();
  const box = await DevBox.addedTo(laptop);
  await laptop.spawn('a@box', keyLogger());
  box.network.roundTripMs = 100;
  const terminal = laptop.terminal(['attach', 'a@box']);
  await terminal.waitFor('ready');
  box.network.cut();
  await terminal.waitFor('reconnecting');
  box.network.restore();
  await terminal.waitFor((text) => !text.includes('connecting'));
  terminal.type(`last words${PREFIX}d`);
  expect(await terminal.exited).toBe(0);
  await box.machine.shows('a', /^ready last words$/m);
});

test('hosts come and go in an open TUI, which outlives the local broker, and copies reach it', async () => {
  const laptop = new Sandbox();
  const terminal = await openTui(laptop, WIDE);
  const box = await DevBox.addedTo(laptop, 'box', { target: 'box-direct' });
  await laptop.spawn('far@box');
  await runs(terminal, 'far@box', 'first');
  await laptop.ok('host', 'rm', 'box');
  await terminal.waitFor('No agents yet');
  await expect.poll(() => box.clients()).toEqual([]);

  await laptop.ok(...box.addArgs());
  await runs(terminal, 'far@box', 'second');
  await laptop.ok('broker', 'stop');
  terminal.type(`printf '\\e]52;c;%s\\a' $(printf copied | base64)\r`);
  await expect.poll(() => terminal.output).toContain(`\x1b]52;c;${btoa('copied')}`);
});
