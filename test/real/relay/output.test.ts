import { fileURLToPath } from 'node:url';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';
import { expect, test } from 'vitest';
import { clientOf, view } from '../../support/clients';
import { BASH } from '../../support/sandbox';
import { EVENTS } from './front';
import { startRelay, withRelay } from './relay';

const PAINTER = fileURLToPath(new URL('painter.js', import.meta.url));

/** What a stock emulator makes of a snapshot: the cursor, and each row's characters with their colours. */
async function picture({ cols, rows }, ansi) {
  const terminal = new xterm.Terminal({ cols, rows, allowProposedApi: true });
  terminal.loadAddon(new Unicode11Addon());
  terminal.unicode.activeVersion = '11';
  await new Promise((resolve) => terminal.write(ansi, resolve));
  const buffer = terminal.buffer.active;
  const describe = (cell) =>
    cell.getChars().trim()
      ? `${cell.getChars()}${cell.getFgColor()}/${cell.getBgColor()}${cell.isBold() ? 'b' : ''}`
      : `_${cell.getWidth() ? cell.getBgColor() : ''}`;
  const lines = Array.from({ length: rows }, (_, y) => {
    const line = buffer.getLine(buffer.baseY + y);
    return Array.from({ length: cols }, (_, x) => describe(line.getCell(x))).join(' ');
  });
  const cursor = [Math.min(buffer.cursorX, cols - 1), buffer.cursorY];
  terminal.dispose();
  return { lines, cursor };
}

async function comesToEqual(relay, name, { screen }) {
  const snapshot = await relay.of(name, 'GET', 'snapshot?format=ansi');
  const theirs = await picture(snapshot, Buffer.from(snapshot.screen, 'base64'));
  await expect.poll(() => picture(screen.size, screen.snapshot())).toEqual(theirs);
}

test("after 100 attaches during coloured multibyte output, each settled screen is Relay's", async () => {
  const { box, relay } = await startRelay();
  await box.ok('broker', 'start');
  const broker = clientOf(box);
  const names = [...'abcde'];
  const each = (work) => Promise.all(names.map(work));
  await each((name, at) => relay.spawn(name, [process.execPath, PAINTER, String(at + 1)]));
  await each((name) => relay.shows(name, 'ready'));

  await expect.poll(async () => (await relay.workers()).every(({ pid }) => pid)).toBe(true);
  const pids = new Map((await relay.workers()).map(({ name, pid }) => [name, pid]));
  const signal = (name, signal) => process.kill(pids.get(name), signal);

  for (let round = 1; round <= 20; round++) {
    for (const name of names) signal(name, 'SIGUSR2');
    await each((name) => expect.poll(() => relay.text(name)).not.toMatch(/^(ready|end)/));
    await broker.call('addHost', { type: 'relay', name: 'r', target: relay.state });
    await each(async (name) => {
      const agent = { name, host: 'r' };
      const viewer = view(box, await broker.call('get', { agent }));
      // This waits for the first snapshot, which is taken while the output flows.
      await expect.poll(() => broker.call('read', { agent })).toBeDefined();
      signal(name, 'SIGINT');
      await relay.shows(name, `end ${round}.`);
      await comesToEqual(relay, name, viewer);
      viewer.link.close();
    });
    await broker.call('removeHost', { name: 'r' });
  }
});

test('output that Relay drops is made up for, also the last of another worker', async () => {
  const { box, relay, front } = await withRelay();
  for (const name of ['loud', 'soft']) await relay.spawn(name);
  await box.reaches('soft', { composer: 'empty' });
  const viewers = (await box.json('ls')).map((agent) => [agent.name, view(box, agent)]);

  const [events] = front.open(EVENTS);
  front.drop(EVENTS);
  for (const name of ['loud', 'soft']) {
    await relay.type(name, `printf '\\e[32m${name} %d\\e[m\\n' 42; PS1=$((6 * 7))${name}\n`);
    await expect.poll(() => events.received).toContain(`42${name}`);
  }
  front.restore();

  await relay.type('loud', 'more');
  await relay.shows('loud', 'more');
  for (const [name, viewer] of viewers) await comesToEqual(relay, name, viewer);
});

test('the screen that a full-screen program hid before we came is drawn when it ends', async () => {
  const { box, relay } = await startRelay();
  await relay.spawn('a');
  await relay.type(
    'a',
    "echo under $((1 + 1)); printf '\\e[?1049h\\e[2Jover'; read; printf '\\e[?1049l'\n",
  );
  await relay.shows('a', /^\s*over$/);
  await box.ok('host', 'add', 'r', '--relay', relay.state);
  expect((await box.ok('read', 'a@r')).trim()).toBe('over');
  await box.ok('keys', 'a@r', 'Enter');
  await box.shows('a@r', 'under 2');
});

test('a query of the terminal is answered once', async () => {
  const { box } = await withRelay();
  const script = "stty raw -echo; printf ready; head -c1; printf '\\033[6n'; exec cat -v";
  await box.spawn('a@r', [...BASH, '-c', script]);
  await box.shows('a@r', 'ready');
  await box.ok('keys', 'a@r', '>');
  await box.shows('a@r', 'R');
  await box.ok('keys', 'a@r', '.');
  await box.shows('a@r', /^ready>\^\[\[1;\d+R\.$/m);
});
