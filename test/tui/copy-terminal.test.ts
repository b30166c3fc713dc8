import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { AGENTS_BIN, Sandbox } from '../support/sandbox';
import { TestTerminal } from '../support/terminal';
import { cellAt, click, keyLogger, mouse, openTui, paneShows, PREFIX, showsPanes } from './view';

const [WHEEL_UP, WHEEL_DOWN, DRAG] = [64, 65, 32];
/** Prints numbered lines, then runs each line that it is sent. */
const log = (count) => [
  'sh',
  '-c',
  `seq -f 'line %g' ${count}; while read -r c; do eval "$c"; done`,
];

/** What has been put on the terminal's clipboard. */
function clipboardOf(terminal) {
  const copies = terminal.output.matchAll(/\x1b\]52;[a-z]*;([\w+/=]+)(?:\x07|\x1b\\)/g);
  return [...copies].map(([, base64]) => Buffer.from(base64, 'base64').toString());
}
const copied = (terminal, ...texts) => expect.poll(() => clipboardOf(terminal)).toEqual(texts);
const inCopyMode = (terminal, expected = true) =>
  terminal.waitFor((text) => /copy \d+\/\d+/.test(text) === expected);

test('a line of old history is found, highlighted, copied whole and pasted into another pane', async () => {
  const box = new Sandbox();
  const long = `Needle ${'wraps 日本 '.repeat(12)}end`;
  await box.spawn('log', ['sh', '-c', 'echo "$0"; seq -f "line %g" 9000; exec cat', long]);
  await box.spawn('keys', keyLogger('\x1b[?2004h'));
  const terminal = await openTui(box);
  await paneShows(terminal, 'log', 'line 9000');
  await expect
    .poll(async () => (await box.ok('read', 'log')).split('\n').length)
    .toBeGreaterThan(24);

  terminal.type(`${PREFIX}/needle\r`);
  const { x, y } = await paneShows(terminal, 'log', /^Needle wraps/);
  await terminal.waitFor('match 1/1');
  expect([0, 6].map((col) => Boolean(cellAt(terminal.xterm, x + col, y).isInverse()))).toEqual([
    true,
    false,
  ]);
  terminal.type('Vy');
  await copied(terminal, long);
  await paneShows(terminal, 'log', 'line 9000');

  terminal.type(`${PREFIX}2${PREFIX}]`);
  await paneShows(terminal, 'keys', '^[[200~Needle wraps');
});

test('the view stays put under output, keys stay out of the program, and leaving shows the newest rows', async () => {
  const box = new Sandbox();
  await box.spawn('log', log(200));
  const terminal = await openTui(box);
  await paneShows(terminal, 'log', 'line 200');
  terminal.type(`${PREFIX}[g`);
  const { text } = await paneShows(terminal, 'log', /^line 1\n/);

  await box.ok('keys', 'log', 'seq -f "later %g" 300', 'Enter');
  await box.shows('log', 'later 300');
  terminal.type('jv\x1b[B$');
  await terminal.waitFor(() => cellAt(terminal.xterm, 1, 3).isInverse());
  expect((await paneShows(terminal, 'log', 'line')).text).toBe(text);
  terminal.type('\r');
  await copied(terminal, 'line 2\nline 3');
  await paneShows(terminal, 'log', /later 300\s*$/);
});

test('the wheel scrolls history, a drag copies, and a double click takes a word', async () => {
  const box = new Sandbox();
  await box.spawn('log', log(200));
  const terminal = await openTui(box);
  await terminal.waitFor(/^.line 175 /m);
  const { x, y } = await paneShows(terminal, 'log', /^line 175\n/);

  terminal.type(mouse(WHEEL_UP, x, y));
  await paneShows(terminal, 'log', /^line 172\n/);
  terminal.type(mouse(WHEEL_DOWN, x, y));
  await inCopyMode(terminal, false);

  terminal.type(mouse(0, x + 5, y) + mouse(DRAG, x + 3, y + 1) + mouse(0, x + 3, y + 1, 'm'));
  await copied(terminal, '175\nline');
  await inCopyMode(terminal, false);
  terminal.type(click(x + 6, y + 2).repeat(2));
  await copied(terminal, '175\nline', '177');
});

test('with the mouse turned off, a drag copies nothing', async () => {
  const box = new Sandbox();
  mkdirSync(dirname(box.home.configFile), { recursive: true });
  writeFileSync(box.home.configFile, 'mouse = false\n');
  await box.spawn('log', log(3));
  const terminal = await openTui(box);
  const { x, y } = await paneShows(terminal, 'log', 'line 3');
  terminal.type(`${mouse(0, x, y) + mouse(DRAG, x + 3, y) + mouse(0, x + 3, y, 'm')}${PREFIX}[ky`);
  await copied(terminal, 'line 3');
});

test("a program's own copy reaches the terminal only from the focused pane", async () => {
  const box = new Sandbox();
  for (const name of ['one', 'two']) await box.spawn(name, log(1));
  const terminal = await openTui(box);
  await showsPanes(terminal, '*one two');
  for (const name of ['two', 'one']) {
    await paneShows(terminal, name, 'line 1');
    await box.ok('keys', name, `printf '\\033]52;c;${btoa(name)}\\007sent%s\\n' !`, 'Enter');
    await paneShows(terminal, name, 'sent!');
  }
  await copied(terminal, 'one');
});

test('inside tmux, a copy reaches the terminal outside it', async () => {
  const box = new Sandbox();
  await box.spawn('log', log(3));
  const tmux = ['-S', join(box.dir, 'tmux'), '-f', '/dev/null'];
  const command = ['tmux', ...tmux, 'new-session', process.execPath, AGENTS_BIN, 'tui'];
  const terminal = new TestTerminal(command, { cwd: box.dir, env: box.env });
  onTestFinished(async () => {
    execFileSync('tmux', [...tmux, 'kill-server'], { env: box.env });
    await terminal.close();
  });
  await terminal.waitFor('line 3');
  terminal.type(`${PREFIX}[ky`);
  await copied(terminal, 'line 3');
});
