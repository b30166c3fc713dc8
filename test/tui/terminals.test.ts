// The TUI on terminals of every sort.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { AGENTS_BIN, Sandbox } from '../support/sandbox';
import { TestTerminal } from '../support/terminal';
import { PREFIX, cellAt, keyLogger, openTui, paneShows, panesOf, showsPanes } from './view';

const ORANGE = '\x1b[38;2;255;135;0m';

async function withPanes(options, names = ['a', 'b']) {
  const box = new Sandbox();
  for (const name of names) await box.spawn(name, keyLogger(ORANGE));
  const terminal = await openTui(box, options);
  await terminal.waitFor('ready');
  return terminal;
}

test.each([
  [{ TERM: 'xterm-256color', COLORTERM: 'truecolor' }, 0xff8700],
  [{ TERM: 'xterm-256color', COLORTERM: '' }, 208],
  [{ TERM: 'xterm', COLORTERM: '' }, expect.toBeOneOf([1, 3, 9, 11])],
])('on %j a colour becomes the nearest that there is', async (env, colour) => {
  const terminal = await withPanes({ env }, ['a']);
  expect(cellAt(terminal.xterm, 1, 1).getFgColor()).toEqual(colour);
});

test('with NO_COLOR the borders have no colour, and the program keeps its own', async () => {
  const terminal = await withPanes({ env: { NO_COLOR: '1' } });
  await showsPanes(terminal, '*a b');
  for (let x = 0; x < terminal.xterm.cols; x++)
    expect(cellAt(terminal.xterm, x, 0).isFgDefault()).toBe(true);
  await paneShows(terminal, 'a', 'ready');
  expect(cellAt(terminal.xterm, 1, 1).getFgColor()).toBe(0xff8700);
});

test('a light terminal gets darker colours', async () => {
  const terminal = await withPanes();
  expect(cellAt(terminal.xterm, 0, 0).getFgColor()).toBe(6);
  terminal.type('\x1b]10;rgb:00/00/00\x07\x1b]11;rgb:ff/ff/ff\x07');
  await terminal.waitFor(() => cellAt(terminal.xterm, 0, 0).getFgColor() === 25);
});

test('without a UTF-8 locale everything of ours is ASCII, and the focus still shows', async () => {
  const terminal = await withPanes({ env: { LANG: 'C' }, cols: 80 }, ['a', 'b'.repeat(60)]);
  expect(terminal.lines()[0]).toMatch(/^#= 1 a =+ .* =#\+- 2 b+~ /);
  for (const [key, title] of [
    ['?', 'Keys after'],
    ['b', 'Agents'],
    ['c', 'New agent'],
  ]) {
    terminal.type(PREFIX + key);
    await terminal.waitFor(title);
  }
  expect(terminal.output).toMatch(/^[\0-\x7f]*$/);
});

test('from 400x100 down to 40x12 every dialog fits, and smaller still does no harm', async () => {
  const terminal = await withPanes({ cols: 400, rows: 100 });
  expect(panesOf(terminal).map(({ cols, rows }) => [cols, rows])).toEqual([
    [198, 97],
    [198, 97],
  ]);
  terminal.resize(40, 12);
  await showsPanes(terminal, '*a');
  for (const [key, title] of Object.entries({
    '?': 'Keys',
    b: 'Agents',
    c: 'New agent',
    ':': 'Palette',
    x: 'Kill',
  })) {
    terminal.type(PREFIX + key);
    await terminal.waitFor(new RegExp(`╭─ ${title}.*╮\n(│.*│\n)+╰─.*╯\n[^]*page 1/2`));
  }
  terminal.resize(3, 1);
  terminal.type(`${PREFIX}b`);
  await terminal.waitFor('…│');
  terminal.resize(80, 24);
  await terminal.waitFor('page 1/1');
  terminal.type('\x03works');
  await paneShows(terminal, 'a', 'works');
});

const MULTIPLEXERS = {
  tmux: (box) => {
    const tmux = ['-S', join(box.dir, 'tmux'), '-f', '/dev/null'];
    onTestFinished(
      () => void execFileSync('sh', ['-c', 'tmux "$@" kill-server 2>&1 || true', 'sh', ...tmux]),
    );
    return ['tmux', ...tmux, 'new-session'];
  },
  screen: (box) => {
    writeFileSync(join(box.dir, 'screenrc'), 'autodetach off\n');
    return ['screen', '-U', '-c', join(box.dir, 'screenrc')];
  },
};

for (const [name, command] of Object.entries(MULTIPLEXERS)) {
  test(`works inside ${name}`, async () => {
    const box = new Sandbox();
    for (const agent of ['a', 'b']) await box.spawn(agent, keyLogger());
    const terminal = new TestTerminal([...command(box), process.execPath, AGENTS_BIN], {
      cwd: box.dir,
      env: { ...box.env, SCREENDIR: join(box.dir, 'screens') },
    });
    onTestFinished(() => terminal.close());
    await showsPanes(terminal, '*a b');
    terminal.type(`one${PREFIX}2\x1b[Atwo`);
    await paneShows(terminal, 'a', /^ready one$/m);
    await paneShows(terminal, 'b', /^ready \^\[\[Atwo$/m);
    terminal.type(`${PREFIX}d`);
    expect(await terminal.exited).toBe(0);
  });
}

test('the heap stays flat while Ink draws ever new text', async () => {
  const box = new Sandbox();
  await box.spawn('a', ['cat']);
  const [script, report] = [join(box.dir, 'heap.cjs'), join(box.dir, 'heap')];
  writeFileSync(report, '');
  writeFileSync(
    script,
    `process.on('SIGUSR2', () => {
      gc();
      require('fs').appendFileSync(${JSON.stringify(report)}, process.memoryUsage().heapUsed + ' ');
    });`,
  );
  const terminal = await openTui(box, { env: { NODE_OPTIONS: `--expose-gc --require ${script}` } });
  terminal.type(`${PREFIX},`);
  const heaps = () => readFileSync(report, 'utf8').split(' ').filter(Boolean).map(Number);
  for (let round = 1; round <= 2; round++) {
    for (let n = 0; n < 400; n++) {
      terminal.type(`\x15text-${round}-${n}.`);
      await terminal.waitFor(`text-${round}-${n}.`);
    }
    terminal.pty.kill('SIGUSR2');
    await expect.poll(heaps).toHaveLength(round);
  }
  const [warm, later] = heaps();
  expect(later - warm).toBeLessThan(1_000_000);
});
