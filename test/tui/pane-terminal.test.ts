import { expect, test } from 'vitest';
import { needs } from '../support/programs';
import { Sandbox } from '../support/sandbox';
import { keyLogger, mouse, openTui, paneShows, PREFIX, showsPanes } from './view';

const [WHEEL_UP, WHEEL_DOWN] = [64, 65];

test('a pane takes the wheel and foreign keyboards as tmux does, and outlasts a tiny window', async () => {
  needs('less');
  const box = new Sandbox();
  await box.spawn('pager', ['sh', '-c', 'seq -f "line %g" 300 | less']);
  await box.spawn('keys', keyLogger());
  await box.spawn('log', ['sh', '-c', 'seq -f "entry %g of the log" 3000; exec cat']);
  const terminal = await openTui(box, { cols: 160, rows: 40 });

  const { x, y } = await paneShows(terminal, 'pager', /^line 1\n/);
  terminal.type(mouse(WHEEL_DOWN, x, y).repeat(3) + mouse(WHEEL_UP, x, y));
  await paneShows(terminal, 'pager', /^line 7\n/);

  // The key of `o`, which goes to the next pane.
  terminal.type(`${PREFIX}щ`);
  await showsPanes(terminal, 'pager *keys log');
  await paneShows(terminal, 'keys', 'ready');
  terminal.type(`\x1b[27;5;1089~\x1b[23$x\x1b[a\x1b${PREFIX}щ`);
  await paneShows(terminal, 'keys', 'ready ^C^[[23;2~x^[[1;2A^[^]M-QM-^I');

  terminal.type(`${PREFIX}3${PREFIX}z`);
  await showsPanes(terminal, '*log');
  const lastRow = async () => (await box.ok('read', 'log', '--lines', '1')).trim();
  terminal.resize(2, 1);
  await expect.poll(lastRow).not.toBe('entry 3000 of the log');
  terminal.resize(160, 40);
  await expect.poll(lastRow).toBe('entry 3000 of the log');
  const history = await box.ok('read', 'log', '--lines', '5000');
  expect(history.match(/^entry \d+ of the log$/gm)).toHaveLength(3000);
});

test("a program is told the terminal's cell size, and its cursor colour lasts until the detach", async () => {
  const box = new Sandbox();
  // It asks again each time that it has read a whole answer.
  const ask = `while printf '\\033[16t'; do read -rd t size; printf '\\r%s\\033[K' "\${size#?}"; sleep 0.1; done`;
  await box.spawn('asker', ['bash', '-c', `stty -echo; printf '\\033]12;#ff8000\\007'; ${ask}`]);
  const terminal = await openTui(box);
  await paneShows(terminal, 'asker', '[6;32;16');
  expect(terminal.output).toContain('\x1b[16t');
  expect(terminal.output).toContain('\x1b]12;rgb:ffff/8080/0000\x07');
  terminal.type('\x1b[6;19;9t');
  await paneShows(terminal, 'asker', '[6;19;9');
  terminal.type(`${PREFIX}d`);
  await terminal.exited;
  expect(terminal.output).toContain('\x1b]112\x07');
});

test('a bell or a notification from a pane without the focus marks it, and tells the person', async () => {
  const box = new Sandbox();
  const printer = [
    'sh',
    '-c',
    'stty -echo; echo ready; while read -r text; do printf "$text"; done',
  ];
  for (const name of ['one', 'two']) await box.spawn(name, printer);
  const terminal = await openTui(box, { env: { TERM_PROGRAM: 'iTerm.app' } });
  await paneShows(terminal, 'two', 'ready');

  await box.ok('keys', 'two', '\\a', 'Enter');
  await paneShows(terminal, 'two', /♪ \w+, rang/, 'top');
  expect(terminal.output).toContain('\x1b]9;agents: two rang the bell');

  // Zoomed, the TUI has no pane for it at all.
  terminal.type(`${PREFIX}z`);
  await showsPanes(terminal, '*one');
  await box.ok('keys', 'two', '\\033]777;notify;Build;it is red\\a', 'Enter');
  await terminal.waitFor('two: Build: it is red');
  terminal.type(`${PREFIX}z`);
  await paneShows(terminal, 'two', 'Build: it is red', 'bottom');
  terminal.type(`${PREFIX}2`);
  await expect.poll(async () => (await box.agent('two')).alert).toBeNull();
});
