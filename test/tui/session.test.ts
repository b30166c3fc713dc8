import { expect, test } from 'vitest';
import { AGENTS_BIN, Sandbox } from '../support/sandbox';
import { PREFIX, keyLogger, openTui, paneOf, paneShows, showsPanes } from './view';

test('with no agent it offers the programs on PATH, and Enter starts one', async () => {
  const box = new Sandbox();
  const terminal = box.terminal([]);
  await terminal.waitFor(/No agents yet[^]*Start one in ~ [^]*› bash/);
  terminal.type('\r');
  await showsPanes(terminal, '*bash');
  terminal.type('echo $((6 * 7))\r');
  await paneShows(terminal, 'bash', /^42$/m);
});

test('keys go to the focused pane, even in one chunk with a change of focus or a detach', async () => {
  const box = new Sandbox();
  for (const name of ['a', 'b']) await box.spawn(name, keyLogger());
  await box.shows('b', 'ready');
  const terminal = await openTui(box);
  terminal.type(`one\x03${PREFIX}2two${PREFIX}${PREFIX}\x1c1three${PREFIX}d`);
  expect(await terminal.exited).toBe(0);
  await box.shows('a', 'ready one^Cthree');
  await box.shows('b', 'ready two^]');

  const again = await openTui(box);
  await paneShows(again, 'b', 'ready two^]');
});

test('agents appear, exit and vanish live', async () => {
  const box = new Sandbox();
  await box.spawn('a');
  const terminal = await openTui(box);
  await box.spawn('b', ['sh', '-c', 'echo last words; exit 3']);
  await paneShows(terminal, 'b', 'exited 3', 'top');
  await paneShows(terminal, 'b', 'last words');
  await box.ok('rename', 'b', 'c');
  await showsPanes(terminal, '*a c');
  await box.ok('rm', 'c');
  await showsPanes(terminal, '*a');
});

test('prefix x asks before it kills, and removes what has exited', async () => {
  const box = new Sandbox();
  for (const name of ['a', 'b']) await box.spawn(name);
  const terminal = await openTui(box);
  terminal.type(`${PREFIX}x`);
  await terminal.waitFor('Kill a?');
  terminal.type('\recho still $((1 + 1))\r');
  await paneShows(terminal, 'a', 'still 2');
  terminal.type(`${PREFIX}xy`);
  await paneShows(terminal, 'a', 'exited', 'top');
  terminal.type(`${PREFIX}x`);
  await showsPanes(terminal, '*b');
});

test('shows only the named agents, and refuses a name that it does not know', async () => {
  const box = new Sandbox();
  for (const name of ['a', 'b', 'c']) await box.spawn(name);
  await showsPanes(await openTui(box, { args: ['c', 'a'] }), '*c a');
  const wrong = box.terminal(['tui', 'nobody']);
  expect(await wrong.exited).toBe(1);
  expect(wrong.text()).toContain('nobody');
});

test.each([
  ['a detach', (terminal) => terminal.type(`${PREFIX}d`), 0, 'detached; the agents go on running'],
  ['SIGTERM', (terminal) => terminal.pty.kill('SIGTERM'), 143, ''],
  ['an exception', (terminal) => terminal.pty.kill('SIGUSR2'), 1, 'agents: boom'],
])('the terminal is restored after %s', async (_, end, code, said) => {
  const box = new Sandbox();
  await box.spawn('a', keyLogger('\x1b[?1003h\x1b[5 q\x1b[?25l'));
  const thrower = "--import=data:text/javascript,process.on('SIGUSR2',()=>{throw(Error('boom'))})";
  const terminal = await openTui(box, { env: { NODE_OPTIONS: thrower } });
  await terminal.waitFor(() => terminal.xterm.modes.mouseTrackingMode === 'any');
  const before = terminal.output.length;
  end(terminal);

  expect(await terminal.exited).toBe(code);
  expect(terminal.xterm.buffer.active.type).toBe('normal');
  expect(terminal.xterm.modes).toMatchObject({
    ...{ mouseTrackingMode: 'none', bracketedPasteMode: false },
    ...{ sendFocusMode: false, wraparoundMode: true, showCursor: true },
  });
  for (const reset of ['\x1b[<u', '\x1b[>4;0m', '\x1b[0 q'])
    expect(terminal.output.slice(before)).toContain(reset);
  expect(terminal.text().trim()).toBe(said);
});

test('a hang-up ends it quietly, and the agents live on', async () => {
  const box = new Sandbox();
  const { pid } = await box.spawn('a');
  const terminal = await openTui(box);
  terminal.pty.kill('SIGHUP');
  expect(await terminal.exited).toBe(0);
  expect(await box.agent('a')).toMatchObject({ pid, exitCode: null });
});

test('refuses to run without a terminal, or inside its own pane', async () => {
  const box = new Sandbox();
  expect(await box.run(['tui'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('needs a terminal'),
  });
  await box.spawn('inner', [process.execPath, AGENTS_BIN, 'tui'], ['--size', '120x10']);
  await box.shows('inner', 'inside its own pane');
  await expect.poll(() => box.agent('inner')).toMatchObject({ exitCode: 1 });
});

test('draws where CI is set', async () => {
  const box = new Sandbox({ CI: 'true' });
  await box.spawn('a', keyLogger());
  await paneShows(await openTui(box), 'a', 'ready');
});

test('exits 1 when the broker stops, and does not start it again', async () => {
  const box = new Sandbox();
  await box.spawn('a');
  const terminal = await openTui(box);
  await box.ok('broker', 'stop');
  expect(await terminal.exited).toBe(1);
  expect(terminal.text()).toContain('the broker is gone');
  expect((await box.run(['broker', 'status'])).code).not.toBe(0);
});

test('the client that last typed sets the size, and the other sees a clipped view', async () => {
  const box = new Sandbox();
  await box.spawn('a');
  const wide = await openTui(box, { cols: 128, rows: 30 });
  wide.type('seq 100; stty size\r');
  await paneShows(wide, 'a', '27 126');

  const narrow = await openTui(box, { cols: 36, rows: 12 });
  await paneShows(narrow, 'a', 'clipped from 126x27', 'bottom');
  expect(paneOf(narrow, 'a').text).toContain('27 126');
  narrow.type('stty size\r');
  await paneShows(wide, 'a', '9 34');
  wide.type('clear; stty size\r');
  await paneShows(wide, 'a', /^27 126/);
});

test('a program gets only the size at which the window settles', async () => {
  const box = new Sandbox();
  await box.spawn('a', [
    'bash',
    '-c',
    'trap "stty size" WINCH; echo ready; while :; do sleep 0.02; done',
  ]);
  await box.shows('a', 'ready');
  const terminal = await openTui(box, { cols: 80, rows: 24 });
  await paneShows(terminal, 'a', '21 78');
  for (const cols of [19, 80, 90]) terminal.resize(cols, 24);
  const { text } = await paneShows(terminal, 'a', '21 88');
  expect(text).not.toContain('21 17');
});

test('attach fills the terminal, and ends with its agent', async () => {
  const box = new Sandbox();
  await box.spawn('a');
  const terminal = box.terminal(['attach', 'a'], { cols: 91, rows: 17 });
  await terminal.waitFor('$');
  terminal.type('stty size\r');
  await terminal.waitFor(/^17 91\s*$/m);
  terminal.type('exit 4\r');
  expect(await terminal.exited).toBe(0);
  expect(terminal.text()).toContain('a exited with code 4');
});

test('attach --view never types and never resizes', async () => {
  const box = new Sandbox();
  await box.spawn('a', undefined, ['--size', '70x20']);
  const terminal = box.terminal(['attach', 'a', '--view']);
  await terminal.waitFor('$');
  terminal.type(`echo typed\r${PREFIX}d`);
  expect(await terminal.exited).toBe(0);
  await box.ok('keys', 'a', '--literal', 'stty size\r');
  await box.shows('a', '20 70');
  expect(await box.ok('read', 'a')).not.toContain('typed');
});
