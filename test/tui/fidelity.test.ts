import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Fleet } from '../../src/client/fleet';
import { parseRecording } from '../../src/terminal/recording';
import { needs } from '../support/programs';
import { Sandbox } from '../support/sandbox';
import { TestTerminal } from '../support/terminal';
import { StockTerminal, describeCells } from '../terminal/stock';
import { PREFIX, keyLogger, openTui, paneOf, paneShows, showsPanes } from './view';

const RECORDINGS = new URL('../../fixtures/recordings/', import.meta.url);

/** The cells of a rectangle of a terminal, with their colours and attributes. */
function cellsOf(xterm, { x = 0, y = 0, cols, rows }) {
  const cell = (column, row) =>
    StockTerminal.prototype.cell.call({ terminal: xterm }, x + column, y + row);
  return describeCells({ cell }, { cols, rows });
}

/** An agent that prints whatever the test writes. */
async function spawnPrinter(box, broker, name, size) {
  const fifo = join(box.dir, `${name}.fifo`);
  execFileSync('mkfifo', [fifo]);
  const command = ['sh', '-c', 'stty raw -echo; exec cat "$0"', fifo];
  await broker.call('spawn', { name, size, command });
  return open(fifo, 'w');
}

test(
  'a pane shows each recording as a bare terminal does, from an attach in mid-stream',
  { timeout: 600_000 },
  async () => {
    const box = new Sandbox();
    await box.spawn('first', ['cat']);
    const { local } = await Fleet.open(box.home);
    // A wide terminal would get the sidebar, in the pane's place.
    await local.call('setLayout', { layout: { sidebar: false } });
    const terminal = await openTui(box);
    terminal.type(`${PREFIX} ${PREFIX} `);

    for (const file of readdirSync(RECORDINGS).filter((name) => name.endsWith('.cast'))) {
      const { size, events } = parseRecording(readFileSync(new URL(file, RECORDINGS), 'utf8'));
      const chunks = events.filter(({ type }) => type === 'output').map(({ data }) => data);
      const part = (from, to) => chunks.slice(from * chunks.length, to * chunks.length).join('');
      const bare = new StockTerminal(size);
      terminal.resize(size.cols + 2, size.rows + 3);
      const printer = await spawnPrinter(box, local, 'replay', size);
      const print = (data) => (bare.write(data), printer.writeFile(data));

      await print(part(0, 0.3));
      await terminal.waitFor('page 1/2');
      terminal.type(`${PREFIX}n`);
      await showsPanes(terminal, '*replay');
      for (const data of [part(0.3, 0.5), part(0.5, 0.8), part(0.8, 1)]) {
        await print(`${data}\x1b[?2026l`);
        const expected = describeCells(bare, size);
        await expect
          .poll(() => cellsOf(terminal.xterm, { x: 1, y: 1, ...size }), { message: file })
          .toEqual(expected);
      }
      await printer.close();
      await local.call('remove', { agent: { name: 'replay' } });
      await terminal.waitFor('page 1/1');
      rmSync(join(box.dir, 'replay.fifo'));
    }
  },
);

test.for([
  {
    name: 'vim',
    command: [
      'vim',
      '-n',
      '-u',
      'NONE',
      '-i',
      'NONE',
      '-N',
      '+syntax on',
      '+set number bg=dark',
      'text.c',
    ],
    steps: [
      ['', 'line 22'],
      ['50Gvjj', 'VISUAL'],
      ['v:vsplit\r', /text.c +text.c/],
      ['\x06Onew 漢字', 'new 漢字'],
    ],
  },
  {
    name: 'less',
    command: ['less', 'text.c'],
    steps: [
      ['', 'line 22'],
      [' ', 'line 45'],
      ['/line 1\r', 'line 122'],
      ['kkk', 'line 97'],
    ],
  },
  {
    // Of a process that sleeps. Two runs differ in their summaries, and top drops keys typed ahead.
    name: 'top',
    command: ['sh', '-c', 'exec top -d 999 -p $SLEEPER'],
    steps: [
      ['', /PID.*\n.*sleep/],
      ['c', 'sleep 600'],
      ['f', 'Fields Management'],
    ],
    firstRow: 6,
    linuxOnly: true,
  },
])(
  'live $name shows the same cells in a pane as bare',
  async ({ name, command, steps, firstRow = 0, linuxOnly = false }, { skip }) => {
    skip(linuxOnly && process.platform !== 'linux', `another system's ${name} has other flags`);
    needs(name);
    const box = new Sandbox();
    const size = { cols: 80, rows: 24 };
    const lines = Array.from({ length: 200 }, (_, n) => `int é${n} = ${n}; /* line ${n} 漢字 */\n`);
    writeFileSync(join(box.env.HOME, 'text.c'), lines.join(''));
    box.env.SLEEPER = String((await box.spawn('sleeper', ['sleep', '600'])).pid);
    await box.spawn(name, command, ['--size', '80x24']);
    const bare = new TestTerminal(command, { ...size, cwd: box.env.HOME, env: box.env });
    onTestFinished(() => bare.close());
    await box.shows(name, steps[0][1]);

    const terminal = await openTui(box, { args: [name], cols: 82, rows: 27 });
    const differences = () => {
      const part = { cols: size.cols, rows: size.rows - firstRow };
      const expected = cellsOf(bare.xterm, { y: firstRow, ...part });
      const shown = cellsOf(terminal.xterm, { x: 1, y: firstRow + 1, ...part });
      return shown.flatMap((row, y) => (row === expected[y] ? [] : [[row, expected[y]]]));
    };
    for (const [keys, marker] of steps) {
      for (const each of [bare, terminal]) each.type(keys);
      await Promise.all([bare.waitFor(marker), paneShows(terminal, name, marker)]);
      await expect.poll(differences).toEqual([]);
    }
  },
);

test('links, the cursor and its shape reach the terminal', async () => {
  const box = new Sandbox();
  await box.spawn(
    'a',
    keyLogger('\x1b]8;;https://example.com/\x07link\x1b]8;;\x07\x1b[3;5H\x1b[5 q'),
  );
  const terminal = await openTui(box);
  await paneShows(terminal, 'a', 'ready');
  expect(terminal.output).toMatch(/\x1b\]8;[^;]*;https:\/\/example.com\/\x1b\\link/);
  expect(terminal.output).toContain('\x1b[5 q');
  expect(terminal.xterm.buffer.active).toMatchObject({ cursorX: 11, cursorY: 3 });
});

test('half of a synchronized frame is not shown', async () => {
  const box = new Sandbox();
  const terminal = await openTui(box);
  const { local } = await Fleet.open(box.home);
  const printer = await spawnPrinter(box, local, 'a');
  await printer.write('start ');
  await paneShows(terminal, 'a', 'start');
  await printer.write('whole \x1b[?2026htorn');
  expect((await paneShows(terminal, 'a', 'whole')).text).not.toContain('torn');
  await printer.write('\x1b[?2026l\x1b[?2026h never ended');
  await paneShows(terminal, 'a', 'whole torn never ended');
  await printer.close();
});

test('a clear, a reset, a title and a clipboard read stay inside their pane', async () => {
  const box = new Sandbox();
  await box.spawn('quiet', keyLogger());
  const terminal = await openTui(box);
  await box.spawn('loud', keyLogger('\x1b[2J\x1b[3J\x1bc\x1b]0;hijack\x07\x1b]52;c;?\x07⚠️👨‍👩‍👧🫠'));
  const loud = await paneShows(terminal, 'loud', 'ready');
  expect(paneOf(terminal, 'quiet').text).toContain('ready');
  expect(terminal.output).not.toMatch(/hijack|\x1b\]52|\x1bc|\x1b\[3J/);
  expect(terminal.xterm.buffer.active.getLine(loud.y).getCell(119).getChars()).toBe('│');
});

test("a program is told the colours of the person's terminal, once", async () => {
  const box = new Sandbox();
  await box.spawn('a', [
    'bash',
    '-c',
    'stty raw -echo; while read -rsn1 key; do if [ "$key" = "?" ]; then printf "\\e]11;?\\a"; else printf %s "$key" | cat -v; fi; done',
  ]);
  const terminal = await openTui(box);
  terminal.type('\x1b]10;rgb:1111/2222/3333\x07\x1b]11;rgb:eeee/dddd/cccc\x1b\\');
  await expect
    .poll(() => (terminal.type('?'), paneOf(terminal, 'a').text), { interval: 300 })
    .toContain('11;rgb:eeee/dddd/cccc');
  expect(paneOf(terminal, 'a').text).not.toContain('1111');
});

test('a terminal that stops reading is sent the latest frame, and not the ones between', async () => {
  const box = new Sandbox();
  const script =
    'read go; for n in $(seq 150); do head -c 3000 /dev/urandom | base64 | tr -d "\\n" | fold -w 118; echo; sleep 0.02; done; echo finished; cat';
  await box.spawn('a', ['sh', '-c', script]);
  const terminal = await openTui(box);
  terminal.pty.pause();
  const before = terminal.output.length;
  terminal.type('\r');
  await box.shows('a', 'finished');
  terminal.pty.resume();
  await paneShows(terminal, 'a', 'finished');
  expect(terminal.output.length - before).toBeLessThan(100_000);
});
